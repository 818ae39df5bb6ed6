// Turns the API's descriptors, as JSON on standard input, into the types of its protobuf JSON.
import { text } from 'node:stream/consumers';

const wellKnown = { Timestamp: 'string', Duration: 'string', FieldMask: 'string', Struct: 'Record<string, unknown>' };
const scalars = { TYPE_STRING: 'string', TYPE_BYTES: 'string', TYPE_INT64: 'string', TYPE_INT32: 'number', TYPE_DOUBLE: 'number', TYPE_BOOL: 'boolean' };
const short = (name) => name.split('.').at(-1);

function typeOf(field, message) {
  const entry = field.typeName && message.nestedType?.find((nested) => nested.name === short(field.typeName));
  if (entry) return `Record<string, ${typeOf(entry.field[1], entry)}>`;
  const type = scalars[field.type] ?? wellKnown[short(field.typeName)] ?? short(field.typeName);
  return field.label === 'LABEL_REPEATED' ? `${type}[]` : type;
}

const files = JSON.parse(await text(process.stdin)).file.filter((file) => file.package === 'interlock.v1');
console.log('declare namespace v1 {');
for (const file of files) {
  for (const { name, value } of file.enumType ?? []) console.log(`type ${name} = ${value.map((v) => `'${v.name}'`).join(' | ')};`);
  for (const message of file.messageType ?? []) {
    console.log(`interface ${message.name} { ${(message.field ?? []).map((field) => `${field.name}?: ${typeOf(field, message)};`).join(' ')} }`);
  }
  for (const service of file.service ?? []) {
    const methods = service.method.map((m) => `'${service.name}/${m.name}': [${short(m.inputType)}, ${short(m.outputType)}];`);
    console.log(`interface Methods { ${methods.join(' ')} }`);
  }
}
console.log('}');
