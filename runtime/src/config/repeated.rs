//! Finds a limit that JSON drops, because a later key has the same name.

use std::collections::HashMap;
use std::path::Path;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::limits::is_limit;
use super::syntax::{fault, read_text};
use crate::Error;

/// TOML refuses a repeated key itself, and does not parse here.
pub(super) fn dropped_limit(path: &Path) -> Option<Error> {
    let text = read_text(path).ok()?;
    let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
    let (key, start) = search(&parsed.ok()?.value?, &text, false)?;
    let (path, line) = (path.display(), text[..start].split('\n').count());
    Some(fault(format!(
        "{path}:{line}: `{key}` has no effect, since it or a key around it is listed again; merge the two"
    )))
}

fn search(value: &Value<'_>, text: &str, is_dropped: bool) -> Option<(String, usize)> {
    match value {
        Value::Array(list) => (list.elements.iter()).find_map(|it| search(it, text, is_dropped)),
        Value::Object(object) => {
            let members = object.properties.iter();
            let kept: HashMap<_, _> = members.map(|it| (it.name.as_str(), &it.value)).collect();
            object.properties.iter().find_map(|member| {
                let key = member.name.as_str();
                let is_dropped = is_dropped || kept[key].text(text) != member.value.text(text);
                match is_dropped && is_limit(key) {
                    true => Some((key.to_owned(), member.start())),
                    false => search(&member.value, text, is_dropped),
                }
            })
        }
        _ => None,
    }
}
