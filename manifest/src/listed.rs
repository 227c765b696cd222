//! What the entries of a server's lists have in common.

/// Declares an entry that keeps all its keys, of which only `$key` must be there.
macro_rules! listed {
    ($(#[$meta:meta])* $name:ident, $method:literal, $key:literal) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize)]
        #[serde(transparent)]
        pub struct $name {
            fields: serde_json::Map<String, serde_json::Value>,
        }

        impl $name {
            #[doc = concat!("Takes an entry of a `", $method, "` result.")]
            #[doc = concat!("Only one with no `", $key, "` is refused.")]
            pub fn from_json(json: serde_json::Value) -> Option<Self> {
                match json {
                    serde_json::Value::Object(fields) if fields.get($key)?.is_string() => {
                        Some(Self { fields })
                    }
                    _ => None,
                }
            }

            /// Every key that the server sent, unknown ones too.
            pub fn as_json(&self) -> &serde_json::Map<String, serde_json::Value> {
                &self.fields
            }

            /// What it is for, in the server's words.
            pub fn description(&self) -> Option<&str> {
                self.text("description")
            }

            fn text(&self, key: &str) -> Option<&str> {
                self.fields.get(key)?.as_str()
            }
        }
    };
}

pub(crate) use listed;
