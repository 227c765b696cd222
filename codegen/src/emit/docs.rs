//! Doc comments. A server's text stays text: it cannot open a code block, a link or a tag.

use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream};
use quote::{ToTokens, TokenStreamExt, quote};

use crate::schema::{Notes, Shape};

#[derive(Default, Clone)]
pub(crate) struct Docs {
    lines: Vec<String>,
}

impl Docs {
    /// Starts with the server's description, or else with our own words.
    pub(crate) fn describe(description: Option<&str>, otherwise: impl FnOnce() -> String) -> Self {
        let docs = Self::default().foreign(description.unwrap_or_default());
        match docs.lines.is_empty() {
            true => docs.own(otherwise()),
            false => docs,
        }
    }

    /// Adds a paragraph of our own Markdown.
    pub(crate) fn own(mut self, paragraph: impl Into<String>) -> Self {
        self.end_paragraph();
        self.lines.push(paragraph.into());
        self
    }

    /// Adds a server's text. Its paragraphs, bullets and inline code survive.
    pub(crate) fn foreign(mut self, text: &str) -> Self {
        let mut fenced = false;
        let mut continues = false;
        for line in text.lines().flat_map(|line| line.split('\r')) {
            let line = visible(line);
            let line = line.trim();
            let is_fence = line.starts_with("~~~")
                || (line.starts_with("```") && !line.trim_start_matches('`').contains('`'));
            fenced ^= is_fence;
            if is_fence || line.is_empty() {
                continues = false;
                continue;
            }
            let bullet = line.strip_prefix("- ").or_else(|| line.strip_prefix("* "));
            let (line, is_prose) = match bullet {
                _ if fenced => (code(line), false),
                Some(item) => (format!("- {}", escape(item.trim_start())), false),
                None => (escape(line), true),
            };
            let starts_item = line.starts_with(|c: char| c.is_ascii_digit());
            if !(continues && is_prose) || starts_item {
                self.end_paragraph();
            }
            self.lines.push(line);
            continues = is_prose;
        }
        self
    }

    /// Adds the default and the limits, and says why the type is `Value` if that is our doing.
    pub(crate) fn facts(mut self, notes: &Notes, shape: &Shape) -> Self {
        if !notes.facts.is_empty() {
            let facts = notes.facts.iter();
            let facts = facts.map(|(label, text)| format!("{label}: {}.", code(text)));
            self = self.own(facts.collect::<Vec<_>>().join(" "));
        }
        match (shape.loss(), shape) {
            (Some(loss), _) => self.own(format!("This has raw JSON, as {}.", loss.reason())),
            (None, Shape::Any(_)) => self.own("This is raw JSON, as its schema allows any value."),
            (None, _) => self,
        }
    }

    fn end_paragraph(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
    }

    pub(crate) fn inner(&self) -> TokenStream {
        let text = self.lines.join("\n");
        quote!(#![doc = #text])
    }
}

/// One attribute for all the lines, which compiles faster than one for each.
impl ToTokens for Docs {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let text = self.lines.join("\n");
        tokens.append(Punct::new('#', Spacing::Alone));
        tokens.append(Group::new(Delimiter::Bracket, quote!(doc = #text)));
    }
}

/// A server's text as inline code.
pub(crate) fn code(text: &str) -> String {
    let text = visible(text);
    match text.trim() {
        "" => "`\"\"`".into(),
        text if text.contains('`') => escape(text),
        text => format!("`{text}`"),
    }
}

/// Replaces control characters, and those that reorder text, which rustc refuses in a comment.
fn visible(text: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{ad}' | '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
    };
    text.replace(is_hidden, " ")
}

/// One trimmed line as a paragraph's text.
fn escape(line: &str) -> String {
    let pieces: Vec<_> = line.split('`').collect();
    let is_code = |index: usize| index % 2 == 1;
    // Spans that touch, or are empty, would make a longer run of backticks.
    let inner = pieces.get(1..pieces.len() - 1).unwrap_or_default();
    let keeps_code = !is_code(pieces.len() - 1) && inner.iter().all(|it| !it.trim().is_empty());
    let mut escaped = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        if index > 0 {
            escaped.push_str(if keeps_code { "`" } else { "\\`" });
        }
        match keeps_code && is_code(index) {
            true => escaped.push_str(piece),
            false => escape_prose(piece, &mut escaped),
        }
    }
    // What would start a list or underline a heading.
    let digits = escaped.bytes().take_while(u8::is_ascii_digit).count();
    let markers: &[char] = if digits == 0 {
        &['-', '+', '=', ':']
    } else {
        &['.', ')']
    };
    if escaped[digits..].starts_with(markers) {
        escaped.insert(digits, '\\');
    }
    escaped
}

fn escape_prose(text: &str, into: &mut String) {
    // A macro runs unoptimised, so this does as little as it can for an ordinary byte.
    let mut copied = 0;
    for (index, byte) in text.as_bytes().iter().enumerate() {
        let is_special = match byte {
            b'_' => {
                !text[..index].ends_with(char::is_alphanumeric)
                    || !text[index + 1..].starts_with(char::is_alphanumeric)
            }
            // rustdoc warns of a bare address.
            b':' => text[index..].starts_with("://"),
            b'\\' | b'*' | b'[' | b']' | b'<' | b'>' | b'#' | b'|' | b'~' | b'&' => true,
            _ => false,
        };
        if is_special {
            into.push_str(&text[copied..index]);
            into.push('\\');
            copied = index;
        }
    }
    into.push_str(&text[copied..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(text: &str) -> String {
        Docs::default().foreign(text).lines.join("\n")
    }

    #[test]
    fn code_blocks_become_inline_code_or_prose() {
        assert_eq!(
            rendered("Use:\r\n```rust\npanic!()\n```\n\n    indented\n-     item"),
            "Use:\n\n`panic!()`\n\nindented\n\n- item"
        );
    }

    #[test]
    fn markup_is_escaped_outside_inline_code() {
        assert_eq!(
            rendered("<b> [a](https://a.example) `<i>` per_page"),
            r"\<b\> \[a\](https\://a.example) `<i>` per_page"
        );
        assert_eq!(rendered("a ` <b>"), r"a \` \<b\>");
        assert_eq!(rendered("`a``<b>`"), r"\`a\`\`\<b\>\`");
        assert_eq!(rendered("1.     x\u{202e}y"), r"1\.     x y");
    }
}
