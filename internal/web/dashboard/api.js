// The token stays in this tab. It arrives in the link's fragment, which a browser never sends.

export const signedIn = () => Boolean(sessionStorage.token);

async function post(path, args) {
  const response = await fetch(path, {
    method: "POST",
    headers: { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" },
    body: JSON.stringify(args ?? {}),
  }).catch(() => {
    throw new Error("Cortex is not answering. Run `cortex ui` again.");
  });
  const body = await response.json();
  if (response.status === 401 && signedIn()) {
    sessionStorage.clear();
    dispatchEvent(new Event("hashchange"));
  }
  if (!response.ok) throw new Error(body.error);
  return body;
}

export const tool = (name, args) => post(`/v1/tools/${name}`, args);
export const gateway = (action, id) => post(`/dashboard/api/gateway_${action}`, { id });

export function signInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  sessionStorage.token = token;
  history.replaceState(null, "", "#memories");
}
