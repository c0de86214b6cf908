// A form for a model's hyperparameters, made from the JSON Schema of its settings.

import { capital, el } from "./dom.js";

function control(name, schema) {
  if (schema.type === "boolean") return el("input", { name, type: "checkbox", checked: schema.default });
  if (schema.enum) {
    return el("select", { name }, schema.enum.map((value) => el("option", { selected: value === schema.default }, value)));
  }
  return el("input", {
    name,
    type: "number",
    required: true,
    value: schema.default,
    min: schema.minimum ?? schema.exclusiveMinimum,
    max: schema.maximum ?? schema.exclusiveMaximum,
    step: schema.type === "integer" ? 1 : "any",
  });
}

/** Fills `host` and returns a function that reads the settings. */
export function settingsForm(host, schemas) {
  const fields = Object.entries(schemas).map(([name, schema]) => ({ name, schema, input: control(name, schema) }));
  host.replaceChildren(
    ...fields.map(({ name, schema, input }) =>
      el("label", { class: "setting" }, el("span", {}, capital(name), el("small", {}, schema.description)), input),
    ),
  );
  const value = (input) => (input.type === "checkbox" ? input.checked : input.value);
  return () => Object.fromEntries(fields.map(({ name, input }) => [name, value(input)]));
}
