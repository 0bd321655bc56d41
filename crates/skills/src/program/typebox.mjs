// The common builders of TypeBox, for a skill that has not installed it. Each returns JSON Schema.

/** @import { Schema } from "./types.js" */

const OPTIONAL = Symbol("optional");
/** @type {(type: string) => (options?: Schema) => Schema} */
const plain = (type) => (options) => ({ ...options, type });

/** @type {Record<string, (...parts: any[]) => Schema>} */
export const Type = {
  Any: (options) => ({ ...options }),
  Unknown: (options) => ({ ...options }),
  Boolean: plain("boolean"),
  Integer: plain("integer"),
  Null: plain("null"),
  Number: plain("number"),
  String: plain("string"),
  Array: (items, options) => ({ ...options, type: "array", items }),
  Literal: (value, options) => ({ ...options, const: value }),
  Optional: (schema) => ({ ...schema, [OPTIONAL]: true }),
  Record: (_, values, options) => ({ ...options, type: "object", additionalProperties: values }),
  Union: (anyOf, options) => ({ ...options, anyOf }),
  Object: (properties, options) => {
    const required = Object.keys(properties).filter((name) => !properties[name][OPTIONAL]);
    return { ...options, type: "object", properties, required };
  },
};
