//! Reading a tool's text: by a template, or as the JSON or Python literal that it is.
//!
//! ```
//! # use mcp_bindgen_manifest::text::Entry;
//! let entry = serde_json::json!({ "each": "{name}: {age:i64}", "empty": "Nobody" });
//! let entry = Entry::from_json(&entry).unwrap();
//! let reading = entry.reading().unwrap();
//! assert_eq!(reading.read("Ann: 7").unwrap(), r#"[{"name":"Ann","age":7}]"#);
//! assert_eq!(reading.read("Nobody").unwrap(), "[]");
//! ```

mod entry;
mod fails;
mod literal;
mod matcher;
mod misfit;
mod number;
mod print;
mod reading;
mod results;
mod template;

pub use entry::{Entry, EntryError};
pub use fails::Fails;
pub use literal::literal;
pub use misfit::Misfit;
pub use reading::Reading;
pub use results::Results;
pub use template::escape;
