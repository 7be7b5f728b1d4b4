//! JSON Schemas, made from the types that are read and written.

use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde_json::Value;

/// The text of the schema of `T`, in draft 2020-12.
pub fn of<T: JsonSchema>() -> String {
    format!("{:#}\n", value_of::<T>())
}

pub fn value_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(without_rust));
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Descriptions come from doc comments, whose links and line ends mean nothing here. A strict validator
/// refuses a format that it does not know, such as `uint32`, so that becomes a bound.
fn without_rust(schema: &mut Schema) {
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace("[`", "`").replace("`]", "`").replace("super::", "").replace("::", ".");
        *text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    if schema.remove("format").is_some_and(|format| format == "uint32") {
        schema.insert("maximum".into(), u32::MAX.into());
    }
}
