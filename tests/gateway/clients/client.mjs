// @ts-check
// The official TypeScript client against a gateway: `node client.mjs FOLDER (URL | COMMAND...)`.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [folder, target, ...args] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${process.env.MCP_BINDGEN_GATEWAY_TOKEN}` };
const transport = target.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers } })
  : new StdioClientTransport({ command: target, args });
const client = new Client({ name: "check", version: "1" });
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

assert.deepEqual(complaints, []);
await client.close();
