// @ts-check
// The official TypeScript client against a gateway: `node client.mjs FOLDER (URL | COMMAND...)`.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CreateMessageRequestSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [folder, target, ...args] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${process.env.MCP_BINDGEN_GATEWAY_TOKEN}` };
const transport = target.startsWith("http")
  ? new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers } })
  : new StdioClientTransport({ command: target, args });
const client = new Client({ name: "check", version: "1" }, { capabilities: { elicitation: {}, sampling: {} } });
client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "Ada" } }));
client.setRequestHandler(CreateMessageRequestSchema, () => ({
  role: "assistant",
  model: "none",
  content: { type: "text", text: "sampled here" },
}));
/** @type {Error[]} */
const complaints = [];
client.onerror = (error) => complaints.push(error);
await client.connect(transport);

/** @type {(name: string, input: Record<string, unknown>) => Promise<any>} */
const call = (name, input) => client.callTool({ name, arguments: input }, undefined, { onprogress() {} });

const { tools } = await client.listTools();
const read = tools.find((tool) => tool.name === "files.read_text_file");
assert.equal(read?.annotations?.readOnlyHint, true);
assert(tools.some((tool) => tool.name === "time.convert_time"));

const [path, content] = [`${folder}/${randomUUID()}.txt`, "two\nlines, é"];
await call("files.write_file", { path, content });
assert.equal(readFileSync(path, "utf8"), content);
assert.deepEqual((await call("files.read_text_file", { path })).structuredContent, { content });
assert.equal((await call("files.read_text_file", { path: `${path}.absent` })).isError, true);

const time = await call("time.convert_time", { source_timezone: "UTC", time: "12:00", target_timezone: "Asia/Tokyo" });
assert.match(JSON.parse(time.content[0].text).target.datetime, /T21:00:00/);
await assert.rejects(call("time.absent", {}), { code: -32602 });

const { resources } = await client.listResources();
const uri = "schema://tools/files.read_text_file/input";
assert(resources.some((resource) => resource.uri === uri));
const [schema] = (await client.readResource({ uri })).contents;
assert.deepEqual("text" in schema && JSON.parse(schema.text), read?.inputSchema);

/** @type {(uri: string) => Promise<string>} */
const readText = async (uri) => JSON.stringify((await client.readResource({ uri })).contents);

assert.match((await call("everything.echo", { message: "hello" })).content[0].text, /hello/);
const document = resources.find((resource) => resource.uri.endsWith("/architecture.md"));
assert.match(await readText(document?.uri ?? ""), /Architecture/);
const { resourceTemplates } = await client.listResourceTemplates();
const template = resourceTemplates.find((it) => it.uriTemplate.includes("/dynamic/text/"))?.uriTemplate ?? "";
assert.match(await readText(template.replace("{resourceId}", "3")), /Resource 3/);
const links = await call("everything.get-resource-links", { count: 2 });
assert.match(await readText(links.content.at(-1).uri), /Resource 2/);

assert((await client.listPrompts()).prompts.some((prompt) => prompt.name === "everything.args-prompt"));
const prompt = await client.getPrompt({ name: "everything.args-prompt", arguments: { city: "Bonn" } });
assert.match(JSON.stringify(prompt.messages), /Bonn/);
const { completion } = await client.complete({
  ref: { type: "ref/prompt", name: "everything.completable-prompt" },
  argument: { name: "department", value: "En" },
});
assert.deepEqual(completion.values, ["Engineering"]);

// These are kept by one replica.
if (!process.env.ROUND_ROBIN) {
  assert.match(JSON.stringify(await call("everything.trigger-elicitation-request", {})), /Ada/);
  assert.match(JSON.stringify(await call("everything.trigger-sampling-request", { prompt: "p" })), /sampled here/);
  const research = { name: "everything.simulate-research-query", arguments: { topic: "tides" } };
  const steps = [];
  for await (const step of client.experimental.tasks.callToolStream(research, undefined, { task: {} })) steps.push(step);
  assert.equal(steps[0].type, "taskCreated");
  assert.match(JSON.stringify(steps.at(-1)), /"type":"result".*tides/);
}

assert.deepEqual(complaints, []);
await client.close();
