// @ts-check
// What the conformance suite expects behind a gateway: a modern stdio server, to be mounted as `test`.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** @typedef {{ id: string | number, method: string, params: any }} Request */
/** @typedef {(params: any) => object | Promise<object>} Handler */

const KEY = "io.modelcontextprotocol/";
/** @type {(message: object) => void} */
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
/** @type {(code: number, message: string, data?: object) => never} */
const fail = (code, message, data) => {
  throw { code, message, data };
};

/** @type {(text: string) => object} */
const text = (text) => ({ type: "text", text });
const image = { type: "image", mimeType: "image/png", data: "iVBORw0KGgo=" };
/** @type {(uri: string) => object} */
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded" } });
/** @type {(...content: object[]) => object} */
const blocks = (...content) => ({ content });
/** @type {(...blocks: object[]) => object} */
const messages = (...blocks) => ({ messages: blocks.map((content) => ({ role: "user", content })) });
/** @type {(result: object) => object} */
const uncached = (result) => ({ ...result, ttlMs: 0, cacheScope: "private" });

/** @type {(properties: object) => object} */
const form = (properties) => ({
  method: "elicitation/create",
  params: { message: "Please answer", requestedSchema: { type: "object", properties } },
});
const name = form({ name: { type: "string" } });
const sample = {
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: text("Say something") }], maxTokens: 100 },
};
const roots = { method: "roots/list", params: {} };
/** @type {(...values: string[]) => object[]} */
const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));

/**
 * Asks each round's questions until they are answered.
 * @type {(rounds: Record<string, object>[], finish?: (block: object) => object) => Handler}
 */
const asking =
  (rounds, finish = blocks) =>
  ({ requestState = "round-0", inputResponses }) => {
    let round = Number(/^round-(\d)$/.exec(requestState)?.[1] ?? fail(-32602, "The state was changed"));
    if (Object.keys(rounds[round]).every((key) => inputResponses?.[key] instanceof Object)) round += 1;
    if (round === rounds.length) return finish(text(`state-ok: ${JSON.stringify(inputResponses)}`));
    return { resultType: "input_required", inputRequests: rounds[round], requestState: `round-${round}` };
  };

/** @type {(notify: (params: any, step: number) => object | undefined) => Handler} */
const inSteps = (notify) => async (params) => {
  for (const step of [0, 50, 100]) {
    const notification = notify(params, step);
    if (notification) send(notification);
    await sleep(50);
  }
  return blocks(text("Done"));
};
const logging = inSteps(
  ({ _meta }, step) =>
    _meta[`${KEY}logLevel`] && { method: "notifications/message", params: { level: "info", data: `At ${step}` } },
);

/** @type {Request[]} */
const listeners = [];
/** @type {(listener: Request, method: string, params?: object) => void} */
const tell = ({ id }, method, params) => send({ method, params: { ...params, _meta: { [`${KEY}subscriptionId`]: id } } });
/** @type {(topic: string, list: () => Record<string, Handler>) => Handler} */
const changing = (topic, list) => () => {
  list()[`added_${Object.keys(list()).length}`] = () => ({});
  for (const listener of listeners.filter((it) => it.params.notifications[`${topic}ListChanged`])) {
    tell(listener, `notifications/${topic}/list_changed`);
  }
  return blocks(text("Changed"));
};

/** @type {Record<string, Handler>} */
const prompts = {
  simple_prompt: () => messages(text("Simple")),
  prompt_with_arguments: (params) => messages(text(JSON.stringify(params.arguments))),
  prompt_with_embedded_resource: (params) => messages(embedded(params.arguments.resourceUri), text("Above")),
  prompt_with_image: () => messages(image, text("Above")),
  input_required_result_prompt: asking([{ user_context: form({ context: { type: "string" } }) }], messages),
};

/** @type {Record<string, Handler>} */
const tools = {
  simple_text: () => blocks(text("Simple")),
  image_content: () => blocks(image),
  audio_content: () => blocks({ type: "audio", mimeType: "audio/wav", data: "UklGRg==" }),
  embedded_resource: () => blocks(embedded("test://embedded-resource")),
  multiple_content_types: () => blocks(text("Several"), image, embedded("test://mixed-content-resource")),
  error_handling: () => ({ ...blocks(text("Failed")), isError: true }),
  tool_with_logging: logging,
  logging_tool: logging,
  tool_with_progress: inSteps(
    ({ _meta: { progressToken } }, progress) =>
      progressToken && { method: "notifications/progress", params: { progressToken, progress, total: 100 } },
  ),
  sampling: asking([{ sample }]),
  elicitation: asking([{ name }]),
  streaming_elicitation: asking([{ name }]),
  elicitation_sep1034_defaults: asking([
    {
      defaults: form({
        name: { type: "string", default: "John Doe" },
        age: { type: "integer", default: 30 },
        score: { type: "number", default: 95.5 },
        status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
        verified: { type: "boolean", default: true },
      }),
    },
  ]),
  elicitation_sep1330_enums: asking([
    {
      enums: form({
        untitledSingle: { type: "string", enum: ["option1", "option2", "option3"] },
        titledSingle: { type: "string", oneOf: titled("value1", "value2") },
        legacyEnum: { type: "string", enum: ["opt1", "opt2"], enumNames: ["One", "Two"] },
        untitledMulti: { type: "array", items: { type: "string", enum: ["option1", "option2", "option3"] } },
        titledMulti: { type: "array", items: { anyOf: titled("value1", "value2") } },
      }),
    },
  ]),
  missing_capability: () => fail(-32021, "It needs sampling", { requiredCapabilities: { sampling: {} } }),
  trigger_tool_change: changing("tools", () => tools),
  trigger_prompt_change: changing("prompts", () => prompts),
  input_required_result_elicitation: asking([{ user_name: name }]),
  input_required_result_sampling: asking([{ capital_question: sample }]),
  input_required_result_list_roots: asking([{ client_roots: roots }]),
  input_required_result_request_state: asking([{ confirm: form({ ok: { type: "boolean" } }) }]),
  input_required_result_multiple_inputs: asking([{ user_name: name, greeting: sample, client_roots: roots }]),
  input_required_result_multi_round: asking([{ step1: name }, { step2: form({ color: { type: "string" } }) }]),
  input_required_result_tampered_state: asking([{ name }]),
  input_required_result_capabilities: (params) =>
    asking([params._meta[`${KEY}clientCapabilities`].elicitation ? { name } : { sample }])(params),
};

/** @type {Record<string, object>} */
const resources = {
  "test://static-text": { mimeType: "text/plain", text: "Static" },
  "test://static-binary": { mimeType: image.mimeType, blob: image.data },
  "test://watched-resource": { mimeType: "text/plain", text: "Watched" },
};

/** @type {(list: object, more?: object) => object[]} */
const entries = (list, more) => Object.keys(list).map((name) => ({ name, description: name, ...more }));

/** @type {Record<string, Handler>} */
const methods = {
  "server/discover": () =>
    uncached({
      supportedVersions: ["2026-07-28"],
      capabilities: {
        tools: { listChanged: true },
        prompts: { listChanged: true },
        resources: { subscribe: true },
        completions: {},
        logging: {},
      },
    }),
  "tools/list": () => uncached({ tools: entries(tools, { inputSchema: { type: "object" } }) }),
  "tools/call": (params) => tools[params.name](params),
  "prompts/list": () => uncached({ prompts: entries(prompts) }),
  "prompts/get": (params) => prompts[params.name](params),
  "completion/complete": () => ({ completion: { values: ["paris"] } }),
  "resources/list": () =>
    uncached({ resources: Object.keys(resources).map((uri) => ({ uri, name: uri, description: uri })) }),
  "resources/templates/list": () =>
    uncached({ resourceTemplates: [{ uriTemplate: "test://template/{id}/data", name: "template" }] }),
  "resources/read": ({ uri }) => {
    const contents = uri.startsWith("test://template/") ? { text: uri } : resources[uri];
    return uncached({ contents: [{ uri, ...(contents ?? fail(-32602, "Resource not found", { uri })) }] });
  },
};

createInterface(process.stdin).on("line", async (line) => {
  /** @type {Request} */
  const request = JSON.parse(line);
  const { id, method, params } = request;
  if (method === "subscriptions/listen") {
    listeners.push(request);
    tell(request, "notifications/subscriptions/acknowledged", { notifications: params.notifications });
  } else if (id !== undefined) {
    try {
      const result = await (methods[method] ?? fail(-32601, "Method not found"))(params);
      send({ id, result: { resultType: "complete", ...result } });
    } catch (error) {
      send({ id, error });
    }
  }
});
