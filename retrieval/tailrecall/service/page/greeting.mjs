// After a crash, another program may have the service's port, and is to be sent nothing.
// The page and the DeepSeek Harness plugin both use this. `base/wire.py` makes the same proof.
const bytes = (text) => new TextEncoder().encode(text);

// Tells whether the program at `hello` proves that it has the secret, and which port it names as its own.
export async function greet(hello, secret, signal) {
  const url = new URL(hello);
  const challenge = crypto.randomUUID();
  url.searchParams.set("challenge", challenge);
  const response = await fetch(url, { signal, redirect: "error" });
  const key = await crypto.subtle.importKey("raw", bytes(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const proof = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(`${challenge} ${url.port || 80}`)));
  const wanted = [...proof].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return { isOurs: (await response.text()) === wanted, port: response.headers.get("x-tailrecall-port") };
}
