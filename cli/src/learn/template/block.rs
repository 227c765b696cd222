//! The forms of texts of several lines, most of which start with a label.

use std::collections::HashSet;

use super::form::{Form, Kind, MOST_FORMS, Part, Slot};
use crate::learn::tokens::Line;
use crate::learn::words::is_prose;

/// A longer block is a document.
const MOST_LINES: usize = 40;

/// A longer block with no label is prose.
const MOST_SENTENCES: usize = 3;

pub(super) type Block<'l, 'a> = &'l [Line<'a>];

/// What lines must share to stand in the same place of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Blank,
    Rule,
    Label(&'a str),
    /// With its first word or mark, if it starts with one.
    Other(Option<&'a str>),
}

fn keys<'a>(block: Block<'_, 'a>, kind: Kind) -> Vec<Key<'a>> {
    let key = |(at, line): (usize, &Line<'a>)| match (line.tokens.first(), line.label()) {
        (None, _) => Key::Blank,
        _ if line.is_rule() => Key::Rule,
        // A record's first line is its title, which may have a colon in it.
        _ if kind == Kind::Record && at == 0 => Key::Other(None),
        (_, Some(label)) => Key::Label(label),
        (Some(first), _) => {
            let is_own = first.is_fixed() && (kind == Kind::Sentence || !first.is_word());
            Key::Other(is_own.then_some(first.text))
        }
    };
    block.iter().enumerate().map(key).collect()
}

/// Whether the lines are fields, and not prose or the items of a list.
fn are_fields(keys: &[Key<'_>]) -> bool {
    let mut seen = HashSet::new();
    let mut lines = keys
        .iter()
        .filter(|it| !matches!(it, Key::Blank | Key::Rule));
    let labels = keys.iter().filter(|it| matches!(it, Key::Label(_))).count();
    keys.len() <= MOST_LINES
        && labels > 0
        && lines.clone().count() <= 2 * labels + 1
        && lines.all(|key| *key == Key::Other(None) || seen.insert(key))
}

/// The forms of whole replies, or of the records of a list.
pub(super) fn forms<'a>(blocks: &[Block<'_, 'a>], kind: Kind) -> Option<Vec<Form<'a>>> {
    let keys = Vec::from_iter(blocks.iter().map(|block| keys(block, kind)));
    let is_common = |at: &usize| keys.iter().all(|it| it.get(*at) == keys[0].get(*at));
    let common = (0..keys.first()?.len()).take_while(is_common).count();
    // The fields end at the last label that all share, or at the first that people write under.
    let is_label = |key: &Key<'_>| matches!(key, Key::Label(_));
    let is_prose = |key: &Key<'_>| matches!(key, Key::Label(label) if is_prose(label));
    let fields = keys[0][..common]
        .iter()
        .rposition(is_label)
        .map_or(0, |at| at + 1);
    let is_all_fields = |keys: &Vec<Key<'_>>| {
        let mut rest = keys[fields..].iter();
        are_fields(keys) && rest.all(|key| is_label(key) || *key == Key::Rule)
    };
    let prose = keys[0][..fields].iter().position(is_prose);
    let has_prose = |at: usize| {
        let is_last = |keys: &Vec<Key<'_>>| keys.get(at + 1).is_none_or(|it| *it == Key::Blank);
        let has_rule = keys.iter().any(|keys| keys.last() == Some(&Key::Rule));
        keys.iter().any(is_last)
            && !has_rule
            && (at + 1 < fields || !keys.iter().any(|it| it.get(at + 1).is_some_and(is_label)))
    };
    if let Some(at) = prose.filter(|&at| at > 0 && has_prose(at)) {
        return are_fields(&keys[0][..=at]).then(|| with_rest(blocks, at + 1, kind))?;
    }
    let is_uniform = keys.iter().all(|it| *it == keys[0]);
    let is_worded =
        |key: &Key<'_>| matches!(key, Key::Other(Some(it)) if it.starts_with(char::is_uppercase));
    let are_sentences = keys[0].len() <= MOST_SENTENCES && keys[0].iter().all(is_worded);
    let is_repeated = is_uniform && blocks.len() > 1 && (are_sentences || are_fields(&keys[0]));
    if keys.iter().all(is_all_fields) || is_repeated {
        // In a whole reply, several bare lines are more likely items than fields.
        let bare = keys[0].iter().filter(|key| **key == Key::Other(None));
        let is_sound = common > 0 && (kind == Kind::Record || bare.count() < 2);
        return is_sound.then(|| alternatives(blocks, &keys, kind))?;
    }
    // Fields, a blank line and a body. In a list, that body could be the list's own last words.
    let has_body = keys[0][..common].get(fields) == Some(&Key::Blank);
    let has_fields = keys[0][..fields].iter().filter(|it| is_label(it)).count() > 1;
    (has_body && has_fields && are_fields(&keys[0][..fields])).then(|| {
        let mut form = lines_of(blocks, fields, kind)?;
        form.push_fixed("\n\n");
        form.parts.push(Part::Slot(Slot {
            values: vec![""],
            name: Some("text".into()),
            has_lines: true,
            ..Slot::default()
        }));
        Some(vec![form])
    })?
}

/// One form for each set of fields.
fn alternatives<'a>(
    blocks: &[Block<'_, 'a>],
    keys: &[Vec<Key<'_>>],
    kind: Kind,
) -> Option<Vec<Form<'a>>> {
    let mut groups = Vec::<(&Vec<Key<'_>>, Vec<Block<'_, 'a>>)>::new();
    for (block, keys) in blocks.iter().zip(keys) {
        match groups.iter().position(|group| group.0 == keys) {
            Some(at) => groups[at].1.push(block),
            None if groups.len() == MOST_FORMS => return None,
            None => groups.push((keys, vec![block])),
        }
    }
    // A line that all blocks share has one form, so that its fields are the same in each.
    let shared = |at: usize| keys.iter().all(|it| it.get(..=at) == keys[0].get(..=at));
    let form = |(keys, own): &(&Vec<Key<'_>>, Vec<Block<'_, 'a>>)| {
        let mut form = Form::default();
        for at in 0..keys.len() {
            form.push_line(line_of(if shared(at) { blocks } else { own }, at, kind)?);
        }
        Some(form)
    };
    let mut forms = groups.iter().map(form).collect::<Option<Vec<_>>>()?;
    Form::longest_first(&mut forms);
    Some(forms)
}

fn line_of<'a>(blocks: &[Block<'_, 'a>], at: usize, kind: Kind) -> Option<Form<'a>> {
    let lines = Vec::from_iter(blocks.iter().map(|block| &block[at]));
    let label = lines[0]
        .label()
        .filter(|it| lines.iter().all(|line| line.label() == Some(it)));
    // What people write may hold anything, so it is one slot whatever marks the samples share.
    let Some(label) = label.filter(|label| is_prose(label)) else {
        return Form::of(&lines, kind);
    };
    let rest = &lines[0].text[label.len()..];
    let start = label.len() + rest.len() - rest.trim_start_matches('*').len();
    let values = lines
        .iter()
        .map(|line| line.text.get(start..).unwrap_or_default().trim());
    let slot = Slot {
        values: values.collect(),
        ..Slot::default()
    };
    let label = Part::Fixed(format!("{} ", &lines[0].text[..start]));
    let parts = vec![label, Part::Slot(slot)];
    Some(Form { parts })
}

fn lines_of<'a>(blocks: &[Block<'_, 'a>], count: usize, kind: Kind) -> Option<Form<'a>> {
    let mut form = Form::default();
    for at in 0..count {
        form.push_line(line_of(blocks, at, kind)?);
    }
    Some(form)
}

/// The first `count` lines, whose last slot takes the other lines too.
fn with_rest<'a>(blocks: &[Block<'_, 'a>], count: usize, kind: Kind) -> Option<Vec<Form<'a>>> {
    let mut form = lines_of(blocks, count, kind)?;
    let Part::Slot(last) = form.parts.last_mut()? else {
        return None;
    };
    last.has_lines = true;
    Some(vec![form])
}
