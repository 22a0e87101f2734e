"""Queries and dates as people type them."""

import time

import pytest

from helpers import said, texts

COMMIT = "9f3c2ae71d04e6588c1b7a3d2e90f4c6b5a8d713"


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("3.1.4", "It is pinned to v3.1.4 for the legend's sake.", "Pin 4.1.3."),
        ("3.1", "It is pinned to 3.1.4 for the legend's sake.", "Pin 1.3."),
        ("10.0.12.7", "The relay has long been at 10.0.12.7:8080.", "Relay 10.7.12.0."),
        (COMMIT[:7], f"It broke in {COMMIT}.", "It broke."),
        (COMMIT[:10].upper(), f"It broke in {COMMIT}.", "It broke."),
        (COMMIT, f"It broke in {COMMIT[:8]}.", "It broke."),
        ("큐", "메시지가 큐에 쌓입니다.", "배포를 되돌렸습니다."),
        ("큐를", "큐에서는 순서가 바뀝니다.", "배포를 되돌렸습니다."),
        ("очередь", "Сообщения застревают в очереди.", "Всё работает."),
        ("отчет", "Отчёты строятся долго.", "Всё работает."),
        ("πιστοποιητικό", "Ανανέωση των πιστοποιητικών.", "Όλα καλά."),
        ("شهادة", "انتهت الشهادات", "كل شيء يعمل"),
        ("Rechnung", "Die Rechnungen werden nicht verschickt.", "Das ist gut."),
        ("configurar", "Ya configuramos el servidor de la tienda.", "Es la hora."),
        ("déployer", "Nous avons déployé les services.", "Il est tard."),
        ("tiedosto", "Se ei ole tiedostossa.", "Se on hyvä."),
        ("dosya", "Bu dosyalarda çok hata var.", "Bu çok iyi."),
    ],
)
def test_a_query_finds_its_other_forms(memory, query, right, wrong):
    memory.add([said(right), said(wrong)])
    assert texts(memory.search(query))[0] == right


@pytest.fixture
def west_of_utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        yield
    time.tzset()


def test_days_are_the_users_own(memory, cli, west_of_utc):
    evening, before = "The tip jar is off.", "The tip jar is on."
    memory.add([said(evening, time="2026-02-11T02:30Z"), said(before, time="2026-02-10T02:30Z")])
    assert texts(memory.search("tip jar", since="2026-02-10", until="2026-02-10")) == [evening]
    assert texts(memory.search("tip jar", until="2026-02-11T02:00")) == [before]  # no zone is UTC
    assert memory.search("tip jar on 10 February 2026")[0].parts["date"] > 0
    assert texts(memory.search("tip jar on 10 February 2026"))[0] == evening
    for command in (["recall", "off"], ["search", "off"], ["ls"]):
        shown = cli(*command, "--workspace", "shop")[1]
        assert "2026-02-10" in shown
        assert "2026-02-11" not in shown
