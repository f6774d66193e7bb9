// Talking to the server.

const POLL_MILLISECONDS = 400;

/** A list gives its key once for each item; null and undefined are left out. */
export function url(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([key, values]) => [values ?? []].flat().map((value) => [key, value]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

async function send(route, parameters, options) {
  const response = await fetch(url(`/api/${route}`, parameters), options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is it still running?");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? `The server answered with status ${response.status}.`);
  return { body, isRunning: response.status === 202 };
}

export const ask = async (route, parameters, options) => (await send(route, parameters, options)).body;

/** Asks again for as long as the server is at work. */
export async function poll(route, signal, onProgress) {
  for (;;) {
    const { body, isRunning } = await send(route, {}, { signal });
    if (!isRunning) return body;
    onProgress(body);
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}
