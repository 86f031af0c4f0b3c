// A program on Vercel's AI SDK: vercel.mjs BINARY MODEL_URL
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport as StdioTransport } from "@ai-sdk/mcp/mcp-stdio";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";

const [command, baseURL] = process.argv.slice(2);
const { GITLAB_URL, GITLAB_TOKEN } = process.env;
const client = await createMCPClient({ transport: new StdioTransport({ command, env: { GITLAB_URL, GITLAB_TOKEN } }) });
await generateText({
  model: createOpenAI({ baseURL, apiKey: "made-up" }).responses("stand-in"),
  tools: await client.tools(),
  stopWhen: stepCountIs(10),
  prompt: "go",
});
await client.close();
