"""What a person does on the page."""

from playwright.sync_api import expect

SCRIPT = '<script>document.title = "ran"</script><img src=x onerror="alert(1)"> banner 横幅已上线'


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def press(scope, name):
    """With the keyboard, since a click on the same spot as the last may be taken for its double."""
    expect(found := button(scope, name)).not_to_have_attribute("aria-busy", "true")
    found.press("Enter")


def click_twice(page, target):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(300)


def follow(scope, name):
    scope.get_by_role("link", name=name, exact=True).click()


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def told(page, message):
    expect(page.locator("#notice")).to_contain_text(message)
