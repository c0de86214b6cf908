// Shows the API's OpenAPI document, with a form to try each operation.

import { send } from "./api.js";
import { $, el, table } from "./dom.js";

const SHOWN_CHARACTERS = 20_000;

const named = (schema) => schema.$ref.split("/").at(-1);
const prose = (text = "") => text.split("`").map((part, i) => (i % 2 ? el("code", {}, part) : part));

function typeOf(schema = {}) {
  if (schema.$ref) return [el("a", { href: `#${named(schema)}` }, named(schema))];
  if (schema.anyOf) return schema.anyOf.flatMap((each, i) => [i ? " or " : "", ...typeOf(each)]);
  if (schema.enum) return [schema.enum.join(" | ")];
  if (schema.items) return ["list of ", ...typeOf(schema.items)];
  if (schema.additionalProperties?.type || schema.additionalProperties?.$ref) return ["map of ", ...typeOf(schema.additionalProperties)];
  return [schema.format ?? schema.type ?? "any"];
}

const fieldsOf = ({ properties = {}, required = [] }) =>
  Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name), description: schema.description }));

const fieldTable = (fields) =>
  fields.length > 0 &&
  table(
    ["Name", "Type", ""],
    fields.map(({ name, schema, required, description }) => [
      el("code", {}, name, required && "*"),
      el("span", {}, typeOf(schema)),
      el("span", {}, prose(description)),
    ]),
  );

function tryForm(method, path, parameters, media, content) {
  const multipart = media === "multipart/form-data";
  const fields = [...parameters, ...(multipart ? fieldsOf(content.schema) : [])];
  const example = content?.example ?? "";
  const text = media && !multipart && el("textarea", { rows: 8, "aria-label": "Body" }, typeof example === "string" ? example : JSON.stringify(example, null, 2));
  const output = el("pre", { hidden: true });
  async function submit(event) {
    event.preventDefault();
    const values = new FormData(event.target);
    for (const [name, value] of [...values]) if (!value || value.name === "") values.delete(name);
    let filled = path;
    const query = new URLSearchParams();
    for (const { name, in: place } of parameters) {
      if (place === "path") filled = filled.replace(`{${name}}`, encodeURIComponent(values.get(name)));
      else if (values.has(name)) query.set(name, values.get(name));
      values.delete(name);
    }
    const response = await send(`${filled}?${query}`, { method: method.toUpperCase(), body: multipart ? values : text?.value });
    const isJson = response.status !== 204 && response.headers.get("content-type") === "application/json";
    const answer = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
    output.textContent = `${response.status} ${response.statusText}\n${answer.slice(0, SHOWN_CHARACTERS)}`;
    output.hidden = false;
  }
  const inputs = fields.map(({ name, required, schema }) =>
    el("input", { name, required, placeholder: name, "aria-label": name, type: schema.items ? "file" : "text", multiple: true }),
  );
  return el("form", { submit }, text, el("div", {}, inputs, el("button", { class: "primary" }, "Send")), output);
}

function operation(path, method, { summary, description, parameters = [], requestBody, responses }) {
  const [media, content] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  const answers = Object.entries(responses).map(([status, answer]) =>
    el("p", {}, el("b", {}, status), " ", answer.description, " ", Object.values(answer.content ?? {}).flatMap(({ schema }) => typeOf(schema))),
  );
  return el(
    "details",
    { class: "card" },
    el("summary", {}, el("span", { class: `method ${method}` }, method), el("code", {}, path), el("small", {}, summary)),
    el("p", {}, prose(description)),
    fieldTable([...parameters, ...fieldsOf(content?.schema ?? {})]),
    media && !content.schema.properties && el("p", {}, el("b", {}, "Body"), ` ${media}: `, typeOf(content.schema)),
    answers,
    tryForm(method, path, parameters, media, content),
  );
}

const { info, paths, components } = await (await send("/api/openapi.json")).json();
const sections = new Map();
for (const [path, methods] of Object.entries(paths)) {
  for (const [method, details] of Object.entries(methods)) {
    sections.set(details.tags[0], [...(sections.get(details.tags[0]) ?? []), operation(path, method, details)]);
  }
}
sections.set(
  "Schemas",
  Object.entries(components.schemas).map(([name, schema]) =>
    el("section", { class: "card", id: name }, el("h3", {}, name), el("p", {}, prose(schema.description)), fieldTable(fieldsOf(schema))),
  ),
);
$("#reference").append(el("p", {}, prose(info.description)), ...[...sections].flatMap(([title, cards]) => [el("h2", {}, title), ...cards]));
document.body.classList.add("ready");
