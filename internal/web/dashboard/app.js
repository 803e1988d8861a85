import { signedIn, signInFromLink } from "./api.js";
import { fill, h } from "./dom.js";
import { facts } from "./facts.js";
import { memories } from "./memories.js";
import { outflow } from "./outflow.js";
import { people } from "./people.js";

const pages = new Map(Object.entries({ memories, facts, people, outflow }));

function signIn() {
  const token = h("input", { type: "password", required: true, autofocus: true, autocomplete: "off", "aria-label": "API token", placeholder: "API token" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.token = token.value.trim();
    return show();
  };
  return [
    h("h1", "Sign in"),
    h("p.lead", "Run ", h("code", "cortex ui"), " to get a link that signs you in, or paste the token of ", h("code", "cortex serve"), "."),
    h("form.toolbar", { onsubmit }, token, h("button.primary", "Sign in")),
  ];
}

function show() {
  signInFromLink();
  const [name, query] = location.hash.slice(1).split("?");
  const current = pages.has(name) ? name : "memories";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
  }
  const main = fill(document.querySelector("main"), signedIn() ? pages.get(current)(new URLSearchParams(query)) : signIn());
  main.querySelector("[autofocus]")?.focus();
}

addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    document.querySelector("input[type=search]")?.focus();
  }
});
show();
