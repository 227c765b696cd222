//! Infers an output schema from replies. It takes their shape, and none of their data.

mod keys;
mod sample;
mod schema;

use mcp_bindgen::{Manifest, Reply, Tool};
use mcp_bindgen_codegen::wraps_result;
use serde_json::{Value, json};

pub(crate) use keys::is_data as is_data_key;
pub(crate) use sample::json_of;
pub(super) use sample::own_data;
use sample::{Sample, Unusable};

use super::words::{chooses_columns, gives_content};

const NOT_JSON: &str = "it is not JSON";

const ONE_REPLY: &str = "one reply cannot show what is always there or always whole; \
    for a tighter type, delete this one and learn from replies that differ";

const OPEN_ROWS: &str = "its query chooses the columns, so they are left open";

/// Widens one tool's result type with each reply, and keeps none of them.
pub(crate) struct Learner {
    /// Whether the manifest had no type for it.
    is_new: bool,
    schema: Option<Value>,
    samples: usize,
    /// The replies that gave no sample, and why the first did not.
    skipped: (usize, Option<String>),
    /// The replies whose text is `null`.
    nulls: usize,
    /// The server's schema has the output under `result`.
    is_boxed: bool,
    /// The server's schema has it in this string.
    text_field: Option<String>,
    name: String,
    /// A call had a query, which says what the rows hold.
    has_open_rows: bool,
    /// Of the first two samples that differ and are not empty.
    digests: Vec<u64>,
}

/// What a tool's replies came to.
pub(crate) struct Learned {
    /// The widened type, or why there is none.
    pub(crate) schema: Result<Value, String>,
    pub(crate) samples: usize,
    /// How many replies will not decode as that type, and why the first will not.
    pub(crate) skipped: Option<(usize, String)>,
    /// Why the type is wider than its samples.
    pub(crate) remark: Option<&'static str>,
}

impl Learned {
    /// Whether it is the type of a list.
    pub(super) fn is_list(&self) -> bool {
        self.schema.as_ref().is_ok_and(|schema| {
            let output = schema["properties"].get("result");
            schema::has_type(
                output.filter(|_| wraps_result(schema)).unwrap_or(schema),
                "array",
            )
        })
    }
}

impl Learner {
    /// `None` if the server's own schema says all that there is to learn.
    pub(crate) fn new(manifest: &Manifest, tool: &Tool) -> Option<Self> {
        let before = manifest.learned.get(tool.name());
        let is_in_use = |it: &&Value| tool.is_refined_by(it) && !schema::is_only_text(it);
        let schema = before.filter(is_in_use).cloned();
        tool.leaves_output_open().then(|| Self {
            is_new: schema.is_none(),
            schema,
            samples: 0,
            skipped: (0, None),
            nulls: 0,
            is_boxed: tool.output_schema().is_some_and(wraps_result),
            text_field: tool.text_field().map(str::to_owned),
            name: tool.name().into(),
            has_open_rows: false,
            digests: Vec::new(),
        })
    }

    /// Fails if the reply has an integer that no generated type could hold.
    pub(crate) fn learn(&mut self, arguments: &Value, reply: &Reply) -> Result<(), String> {
        self.has_open_rows |= chooses_columns(&self.name, arguments);
        let why = match Sample::of(reply, self.is_boxed) {
            Ok(sample) if sample.is_text(self.text_field.as_deref()) => NOT_JSON.into(),
            Ok(sample) => {
                if self.digests.len() < 2 {
                    self.digests.extend(sample.digest());
                    self.digests.dedup();
                }
                self.schema = Some(sample.teach(self.schema.take()));
                self.samples += 1;
                return Ok(());
            }
            Err(Unusable::Prose) if reply.text().trim() == "null" => {
                self.nulls += 1;
                return Ok(());
            }
            // An empty list is sent as no blocks at all.
            Err(Unusable::Prose) if reply.content().is_empty() => return Ok(()),
            Err(Unusable::Prose) => NOT_JSON.into(),
            Err(Unusable::Unclear(why)) => why,
            Err(Unusable::Unreadable(why)) => return Err(why),
        };
        self.skipped.0 += 1;
        self.skipped.1.get_or_insert(why);
        Ok(())
    }

    pub(crate) fn finish(&self) -> Learned {
        let (skipped, samples) = (self.skipped.0, self.samples + self.nulls);
        let why = self.skipped.1.clone().unwrap_or(NOT_JSON.into());
        let is_by_chance = skipped >= samples || (skipped > 0 && gives_content(&self.name));
        let mut remark = None;
        let schema = match self.schema.clone() {
            // A tool that reads files gives JSON now and then, and is still a tool that gives text.
            Some(_) if self.is_new && is_by_chance => Err(format!(
                "only {samples} of its {} results are JSON",
                samples + skipped
            )),
            Some(mut schema) if samples > 0 => {
                if self.is_new {
                    remark = self.leave_room(&mut schema);
                }
                if self.nulls > 0 {
                    let boxed = json!({ "result": null });
                    let null = if wraps_result(&schema) {
                        &boxed
                    } else {
                        &Value::Null
                    };
                    schema::admit(&mut schema, null, 0);
                }
                schema.sort_all_objects();
                Ok(schema)
            }
            _ => Err(why.clone()),
        };
        Learned {
            skipped: (skipped > 0 && schema.is_ok()).then_some((skipped, why)),
            schema,
            samples,
            remark,
        }
    }

    /// Widens a new type for the replies that are bound to come, and says why.
    fn leave_room(&self, schema: &mut Value) -> Option<&'static str> {
        let output = match wraps_result(schema) && schema["properties"].get("result").is_some() {
            true => &mut schema["properties"]["result"],
            false => schema,
        };
        let seen = output.clone();
        let mut remark = None;
        if self.digests.len() == 1 {
            schema::allow_for_others(output, "");
            remark = (*output != seen).then_some(ONE_REPLY);
        }
        if self.has_open_rows {
            schema::open_rows(output);
            remark = Some(OPEN_ROWS);
        }
        remark
    }
}

#[cfg(test)]
mod tests;
