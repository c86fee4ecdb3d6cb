// textual.js connects to this address once the page has loaded. It is built here so that it holds behind a proxy.
const address = new URL("ws", location.href);
address.protocol = location.protocol.replace("http", "ws");
document.querySelector("#terminal").dataset.sessionWebsocketUrl = address.href;

// Its own listener runs after this one, so the terminal is there a moment later.
addEventListener("load", () => setTimeout(() => document.querySelector("textarea")?.focus()));
