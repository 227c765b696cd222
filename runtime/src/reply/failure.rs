//! The reason that a tool gives for its failure.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::result::Reply;

#[derive(Deserialize)]
struct Blocks<'a> {
    #[serde(borrow)]
    content: &'a RawValue,
}

#[derive(Deserialize)]
struct TextBlock {
    text: String,
}

impl Reply {
    /// The text, or else the structured content as JSON.
    ///
    /// No `Value` is made, which can take 90 times the memory of a result that is only passed on.
    pub(crate) fn failure_reason(&self) -> Option<String> {
        let content = serde_json::from_str::<Blocks<'_>>(self.as_json());
        let blocks = content.map_or(Vec::new(), |Blocks { content }| {
            serde_json::from_str(content.get()).unwrap_or_else(|_| vec![content])
        });
        let text = |block: &&RawValue| {
            let text = serde_json::from_str(block.get()).map(|it: TextBlock| it.text);
            text.or_else(|_| serde_json::from_str(block.get())).ok()
        };
        let texts = Vec::from_iter(blocks.iter().filter_map(text));
        let text = Some(texts.join("\n")).filter(|text| !text.trim().is_empty());
        text.or_else(|| self.structured_json().map(str::to_owned))
    }
}
