//! Names and types for the slots of a tool's forms.

use std::collections::HashMap;

use mcp_bindgen_manifest::text::escape;
use serde_json::Value;

use super::form::{Form, Part, Slot};
use crate::learn::tokens::is_bool;
use crate::learn::words::{is_among, is_count, is_measure, is_name, is_plural, words};

/// A float holds this many digits of any number.
const FLOAT_DIGITS: usize = 15;

const GRAMMAR: &str = "a an the of to in into at on by for with and or as is are was were has \
    have been successfully";

/// A template for each form. A name has one type in all of them, as alternatives must.
pub(super) fn templates(forms: &[Form<'_>], input_schema: &Value) -> Vec<String> {
    let names = Vec::from_iter(forms.iter().map(names));
    let mut fields = HashMap::<&str, Vec<&Slot<'_>>>::new();
    for (form, names) in forms.iter().zip(&names) {
        for (slot, name) in form.slots().zip(names) {
            fields.entry(name).or_default().push(slot);
        }
    }
    let has_operand = |form: &Form<'_>| {
        form.slots()
            .any(|it| it.argument.is_some_and(|it| it.is_number))
    };
    // A number beside numeric arguments may be worked out from them.
    let input_schema = Some(input_schema).filter(|_| forms.iter().any(has_operand));
    let input_schema = input_schema.unwrap_or(&Value::Null);
    let template = |(form, names): (&Form<'_>, &Vec<String>)| {
        let mut names = names.iter();
        let text = |part: &Part<'_>| match part {
            Part::Fixed(text) => escape(text),
            Part::Slot(slot) => {
                let name = names.next().expect("each slot has a name");
                let kind = kind(name, &fields[name.as_str()], input_schema);
                format!("{{{name}{}}}", if slot.has_lines { ":lines" } else { kind })
            }
        };
        String::from_iter(form.parts.iter().map(text))
            .trim()
            .to_owned()
    };
    forms.iter().zip(&names).map(template).collect()
}

/// In doubt it is text, which holds any value as it was printed.
fn kind(name: &str, slots: &[&Slot<'_>], input_schema: &Value) -> &'static str {
    let values = || slots.iter().flat_map(|slot| &slot.values);
    let argument = slots.iter().find_map(|slot| slot.argument);
    let is_text = match argument {
        Some(argument) => !argument.is_number,
        None => is_name(name),
    };
    if is_text || name == "_" || slots.iter().any(|slot| slot.has_lines) {
        return "";
    } else if values().all(|value| is_bool(value)) {
        return ":bool";
    } else if !slots.iter().all(|slot| slot.is_numeric()) {
        return "";
    }
    let takes_float = |schema: &Value| {
        let arms = schema["anyOf"].as_array().into_iter().flatten();
        arms.chain([schema])
            .any(|it| it["type"].to_string().contains("number"))
    };
    let inputs = &input_schema["properties"];
    let may_have_fraction = match argument.and_then(|it| inputs.get(&it.name)) {
        Some(schema) => takes_float(schema) && !is_count(name),
        // What is worked out from floats is a float.
        None => {
            let mut inputs = inputs.as_object().into_iter().flatten();
            is_measure(name) || (name == "number" && inputs.any(|(_, schema)| takes_float(schema)))
        }
    };
    let is_whole = values().all(|value| value.parse::<i64>().is_ok() && **value != *"-0");
    match (is_whole, values().all(|value| fits_float(value))) {
        (true, true) if may_have_fraction => ":f64",
        (true, _) => ":i64",
        (false, true) => ":f64",
        (false, false) => "",
    }
}

pub(super) fn fits_float(value: &str) -> bool {
    let is_exact = || value.parse::<f64>().is_ok_and(|it| it.to_string() == value);
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    digits <= FLOAT_DIGITS || (value.contains('.') && is_exact())
}

fn names(form: &Form<'_>) -> Vec<String> {
    let fixed = |at: Option<usize>| match at.and_then(|at| form.parts.get(at)) {
        Some(Part::Fixed(text)) => text.as_str(),
        _ => "",
    };
    let mut names = Vec::<String>::new();
    for (at, part) in form.parts.iter().enumerate() {
        let Part::Slot(slot) = part else { continue };
        let before = fixed(at.checked_sub(1))
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let after = fixed(Some(at + 1)).split('\n').next().unwrap_or_default();
        let stem = match &slot.name {
            Some(name) if name == "_" => name.clone(),
            name => {
                let given = name.as_deref().or(slot.argument.map(|it| it.name.as_str()));
                let given = given.and_then(|name| identifier(&words(name)));
                (given.or_else(|| from_text(slot, before, after)))
                    .unwrap_or_else(|| from_values(slot, before).into())
            }
        };
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut choices = [stem.clone()].into_iter().chain(numbered);
        names.extend(choices.find(|name| name == "_" || !names.contains(name)));
    }
    names
}

fn identifier(words: &[String]) -> Option<String> {
    Some(words.join("_")).filter(|name| name.starts_with(char::is_alphabetic))
}

/// The label before a slot, what a number counts, or the word before it.
fn from_text(slot: &Slot<'_>, before: &str, after: &str) -> Option<String> {
    let is_content = |word: &String| !is_among(word, GRAMMAR);
    let before = before.trim_end_matches([' ', '*', '\'', '"', '`', '$', '#']);
    if let Some(label) = before.strip_suffix([':', '=']) {
        let mut words = words(label.rsplit([',', ';', '|', '(', '.']).next()?);
        if words.len() > 3 {
            words.retain(is_content);
            words.drain(..words.len().saturating_sub(1));
        }
        return identifier(&words);
    }
    let counted = words(after).into_iter().next();
    let counted = counted.filter(|it| slot.is_numeric() && after.starts_with(' ') && is_plural(it));
    let noun = words(before).pop();
    let noun = noun.filter(|it| before.ends_with(char::is_alphabetic) && !it.ends_with("ed"));
    identifier(&[counted.or(noun.filter(is_content))?])
}

fn from_values(slot: &Slot<'_>, before: &str) -> &'static str {
    let all = |test: fn(&str) -> bool| slot.values.iter().all(|value| test(value));
    if slot.is_numeric() {
        "number"
    } else if all(|it| it.contains("://") && !it.contains(' ')) {
        "url"
    } else if all(|it| it.starts_with('/') || (it.contains('/') && !it.contains(' '))) {
        "path"
    } else if before.ends_with('[') || all(|it| it.bytes().all(|it| it.is_ascii_uppercase())) {
        "kind"
    } else if slot.has_lines || !all(|it| it.split(' ').count() <= 4) {
        "text"
    } else {
        "name"
    }
}
