// Calls to the server. The key is kept only in memory.

let apiKey = null;

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export function useKey(key) {
  apiKey = key;
}

export async function call(path, body) {
  const headers = apiKey === null ? {} : { authorization: `Bearer ${apiKey}` };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  if (post) headers["content-type"] = "application/json";
  let response, reply;
  try {
    response = await fetch(path, { headers, ...post });
    reply = await response.json();
  } catch (error) {
    throw new ApiError(`The server did not answer (${response?.status ?? error.message}).`);
  }
  if (!response.ok) throw new ApiError(reply.error?.message ?? response.statusText, response.status);
  return reply;
}
