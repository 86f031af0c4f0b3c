// Stand-ins for GitLab and for a model. Both record what they are sent.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const token = "glpat-made-up-for-the-clients";
export const description = "Only this sentence is in the description.";
export const png = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

async function serve(handler) {
  const server = createServer(async (request, response) => handler(request, await text(request), response));
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  server.unref();
  return `http://127.0.0.1:${server.address().port}`;
}

function sendJSON(response, status, value) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}

// startGitLab answers only to the token, so a client that drops it fails.
export async function startGitLab() {
  const deleted = [];
  const objects = {
    "/user": { id: 1, username: "ci" },
    "/projects/42": { id: 42, name: "shop", path_with_namespace: "acme/shop", default_branch: "main" },
    "/projects/42/issues/2": { id: 9, iid: 2, title: "An issue", state: "opened", description },
    "/projects/42/repository/branches/approved": { name: "approved" },
    "/projects/42/repository/branches/unasked": { name: "unasked" },
  };
  const url = await serve((request, _, response) => {
    const path = new URL(request.url, "http://gitlab").pathname.replace("/api/v4", "");
    if (!JSON.stringify(request.headers).includes(token)) {
      sendJSON(response, 401, { message: "401 Unauthorized" });
    } else if (request.method === "DELETE") {
      deleted.push(path);
      response.writeHead(204).end();
    } else if (path.endsWith("/raw")) {
      response.writeHead(200, { "content-type": "image/png" }).end(png);
    } else {
      sendJSON(response, objects[path] ? 200 : 404, objects[path] ?? { message: "404 Not Found" });
    }
  });
  return { url, deleted };
}

// startModel makes the calls, one a turn, through OpenAI's Responses API or Gemini's. Then it says "done".
export async function startModel(calls) {
  const requests = []; // those that offered our tools
  const url = await serve((request, body, response) => {
    const api = request.url.includes("/responses") ? openai : gemini;
    const sent = body.startsWith("{") ? JSON.parse(body) : {};
    const offered = api.tools(sent);
    const find = (name) => offered.find((tool) => tool.name?.endsWith(name));
    let call;
    if (find("gitlab_read_action")) {
      const next = calls[requests.push(sent) - 1];
      call = next && { tool: find(next.tool), arguments: next.arguments, id: `call_${requests.length}` };
    }
    api.answer(response, call, sent, request.url);
  });
  return { url, requests };
}

function sendEvents(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
}

const openai = {
  tools: (sent) =>
    (sent.tools ?? []).flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? [tool]),

  answer(response, call, sent) {
    const item = call
      ? {
          type: "function_call",
          id: `fc_${call.id}`,
          call_id: call.id,
          name: call.tool.name,
          namespace: call.tool.namespace,
          arguments: JSON.stringify(call.arguments),
        }
      : { type: "message", id: "msg", role: "assistant", content: [{ type: "output_text", text: "done", annotations: [] }] };
    item.status = "completed";
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    const whole = { id: "resp", created_at: 1, model: sent.model, output: [item], usage };
    if (!sent.stream) {
      return sendJSON(response, 200, whole);
    }
    sendEvents(response, [
      { type: "response.created", response: { ...whole, output: [] } },
      { type: "response.output_item.added", output_index: 0, item },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: whole },
    ]);
  },
};

const gemini = {
  tools: (sent) => (sent.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []),

  answer(response, call, _, url) {
    const part = call ? { functionCall: { name: call.tool.name, args: call.arguments } } : { text: "done" };
    const whole = { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] };
    return url.includes("stream") ? sendEvents(response, [whole]) : sendJSON(response, 200, whole);
  },
};
