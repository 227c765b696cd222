//! Replies that are lists: a heading perhaps, and then records of one line or of several.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::block::{self, Block};
use super::form::{Form, Kind, Part, Slot};
use super::table;
use crate::learn::tokens::{Line, Role, is_number};
use crate::learn::wording::says_nothing;
use crate::learn::words::{gives_content, gives_list, is_among, is_plural};

const MOST_HEADING_LINES: usize = 4;

/// A line of nothing but words is a name if it has no more than this, and otherwise prose.
const MOST_NAME_WORDS: usize = 4;

/// One reply's lines.
pub(super) struct Text<'a> {
    /// With the call's arguments marked.
    pub(super) echoing: Vec<Line<'a>>,
    /// Without: in a record, a word that was searched for is data like any other.
    pub(super) plain: Vec<Line<'a>>,
    /// It came as a text block for each line.
    pub(super) is_in_blocks: bool,
}

pub(super) struct List<'a> {
    pub(super) under: Vec<Form<'a>>,
    pub(super) each: Vec<Form<'a>>,
    pub(super) empty: Vec<Form<'a>>,
    /// How many records each text has.
    pub(super) lengths: Vec<usize>,
}

/// `can_be_empty` says that another reply of the tool was blank, or said that it found nothing.
pub(super) fn of<'a>(tool: &str, texts: &[Text<'a>], can_be_empty: bool) -> Option<List<'a>> {
    let (mut headings, mut bodies, mut nothings) = (Vec::new(), Vec::new(), Vec::new());
    for text in texts {
        let length = heading_length(&text.echoing);
        let body = trimmed(&text.plain[length..]);
        match (body, text.echoing.last()) {
            ([_], Some(last)) if says_nothing(last) => {
                nothings.push(&text.echoing[..]);
                bodies.push(&body[..0]);
            }
            _ => {
                headings.push(trimmed(&text.echoing[..length]));
                bodies.push(body);
            }
        }
    }
    // A heading with a note in it is an alternative, and comes first. One that is missing is none.
    headings.sort_by_key(|heading| Reverse(heading.len()));
    let alike = headings.chunk_by(|a, b| a.len() == b.len());
    let mut under = alike.map(common_lines).collect::<Option<Vec<_>>>()?;
    let usual = under
        .last()
        .filter(|it| under.len() == 1 || !it.parts.is_empty())?;
    let is_called_list = gives_list(tool) || usual.words().iter().any(|word| is_plural(word));
    let is_expected = is_called_list
        || can_be_empty
        || bodies.iter().any(|body| body.is_empty())
        || texts.iter().any(|text| text.is_in_blocks);
    let (each, lengths) = if let Some(table) = table::of(&bodies) {
        let table = table?;
        (under.iter_mut()).for_each(|it| it.push_line(table.header.clone()));
        (vec![table.row], table.lengths)
    } else if let Some(found) = of_blocks(&bodies, is_expected) {
        found
    } else {
        let takes_names = is_expected && !gives_content(tool);
        of_lines(&bodies, is_expected, is_called_list, takes_names)?
    };
    let empty = nothings.iter().map(|lines| common_lines(&[lines]));
    under.retain(|it| !it.parts.is_empty());
    Some(List {
        under,
        each,
        empty: empty.collect::<Option<_>>()?,
        lengths,
    })
}

fn trimmed<'l, 'a>(lines: Block<'l, 'a>) -> Block<'l, 'a> {
    let start = lines.iter().take_while(|line| line.is_blank()).count();
    let end = lines.iter().rposition(|line| !line.is_blank());
    &lines[start..end.map_or(start, |at| at + 1)]
}

/// The one form of blocks of one length, if each line has some of the server's own text.
fn common_lines<'a>(blocks: &[Block<'_, 'a>]) -> Option<Form<'a>> {
    let mut form = Form::default();
    for at in 0..blocks.first()?.len() {
        let lines = Vec::from_iter(blocks.iter().map(|block| &block[at]));
        let line = Form::of(&lines, Kind::Sentence)?;
        if line.fixed_text().trim().is_empty() && !line.parts.is_empty() {
            return None;
        }
        form.push_line(line);
    }
    Some(form)
}

/// A line that speaks of a list, and is none of its records.
fn is_remark(line: &Line<'_>) -> bool {
    let openings = "found showing total note page listing displaying returned retrieved combined";
    let has_number = line.text.contains(|c: char| c.is_ascii_digit());
    let words = Line::of_words(line.text, &[]).words();
    let opens = words.first().is_some_and(|first| {
        is_among(first, openings) && line.text.contains(' ') && (has_number || first == "note")
    });
    let counts = matches!(&line.tokens[..], [number, noun, rest @ ..]
        if is_number(number.text) && noun.is_word() && is_plural(noun.text)
            && rest.first().is_none_or(|it| is_among(it.text, "found total in listed . :")));
    let goes_on = words
        .iter()
        .any(|word| word == "truncated" || (word == "more" && has_number));
    let is_aside = ["(", "...", "…"]
        .iter()
        .any(|it| line.text.trim_start().starts_with(it));
    let is_item = line.indent() > 0 || marker(line).is_some();
    (!is_item && (opens || counts)) || (goes_on && (is_aside || words.len() <= 5)) || is_aside
}

fn is_title(line: &Line<'_>) -> bool {
    line.text.trim_end_matches('*').ends_with(':')
        || line.text.starts_with('#') && line.text.contains("# ")
}

fn heading_length(lines: &[Line<'_>]) -> usize {
    let is_heading = |&(at, line): &(usize, &Line<'_>)| {
        // A title that comes again starts a record.
        let start = |line: &Line<'_>| line.text.split(' ').next().map(str::to_owned);
        let recurs = || {
            lines[at + 1..]
                .iter()
                .any(|it| is_title(it) && start(it) == start(line))
        };
        let is_underlined = lines.get(at + 1).is_some_and(Line::is_rule) && at == 0;
        let is_in_table = line.text.contains('|') || line.text.contains('+');
        line.is_blank()
            || (is_title(line) && !recurs())
            || is_remark(line)
            || (!is_in_table && at > 0 && line.is_rule())
            || (!is_in_table && is_underlined && line.label().is_none())
    };
    let lines = lines.iter().enumerate().take(MOST_HEADING_LINES);
    lines.take_while(is_heading).count()
}

/// Whether a record starts on this line of a body.
type Starts<'f> = &'f dyn Fn(Block<'_, '_>, usize) -> bool;

type Records<'a> = (Vec<Form<'a>>, Vec<usize>);

/// Records of several lines. Each starts with the same label, at the margin, or after a blank line.
fn of_blocks<'a>(bodies: &[Block<'_, 'a>], is_expected: bool) -> Option<Records<'a>> {
    let first = bodies.iter().find_map(|body| body.first())?;
    let has_label = |body: Block<'_, '_>, at: usize| {
        first.label().is_some() && body[at].label() == first.label()
    };
    let is_at_margin = |body: Block<'_, '_>, at: usize| body[at].indent() <= first.indent();
    let follows_gap = |body: Block<'_, '_>, at: usize| body[at - 1].is_blank();
    let ways: [Starts<'_>; 3] = [&has_label, &is_at_margin, &follows_gap];
    let cut = |starts: Starts<'_>| {
        let (mut records, mut lengths) = (Vec::new(), Vec::new());
        for &body in bodies {
            let is_start = |&at: &usize| {
                at == 0 || (!body[at].is_blank() && !body[at].is_rule() && starts(body, at))
            };
            let starts = Vec::from_iter((0..body.len()).filter(is_start));
            let ends = starts.iter().copied().skip(1).chain([body.len()]);
            records
                .extend((starts.iter().zip(ends)).map(|(&start, end)| trimmed(&body[start..end])));
            lengths.push(starts.len());
        }
        (records, lengths)
    };
    let cuts = ways.map(cut);
    let repeats = |lengths: &Vec<usize>| lengths.iter().any(|&length| length > 1);
    // One record in every reply is a list only where a list is expected.
    let single = cuts.iter().filter(|it| is_expected && !repeats(&it.1));
    let single = single.filter(|_| !cuts[0].1.iter().any(|&length| length > 1));
    let mut cuts = cuts.iter().filter(|it| repeats(&it.1)).chain(single);
    cuts.find_map(|(records, lengths)| {
        let ends_in_remark = |body: &Block<'_, '_>| {
            let label = body.last().filter(|last| is_remark(last)).map(Line::label);
            label.is_some_and(|label| {
                body.iter().filter(|it| it.label() == label).count() == 1 || label.is_none()
            })
        };
        if bodies.iter().any(ends_in_remark) || records.iter().any(|record| record.len() < 2) {
            return None;
        }
        Some((block::forms(records, Kind::Record)?, lengths.clone()))
    })
}

/// The bullet that starts a line.
fn marker<'a>(line: &Line<'a>) -> Option<&'a str> {
    match &line.tokens[..] {
        [mark, next, ..] if mark.role == Role::Mark && next.span.start > mark.span.end => {
            Some(mark.text)
        }
        _ => None,
    }
}

/// Records of one line each.
fn of_lines<'a>(
    bodies: &[Block<'_, 'a>],
    is_expected: bool,
    is_called_list: bool,
    takes_names: bool,
) -> Option<Records<'a>> {
    let filled = |body: &Block<'_, 'a>| body.iter().filter(|line| !line.is_blank()).count();
    let lengths = Vec::from_iter(bodies.iter().map(filled));
    let lines = Vec::from_iter(
        bodies
            .iter()
            .copied()
            .flatten()
            .filter(|line| !line.is_blank()),
    );
    let distinct = HashSet::<&str>::from_iter(lines.iter().map(|line| line.text)).len();
    // Blank lines stand between all records or between none. Else they set something apart.
    let is_even = |(body, &length): (&Block<'_, '_>, &usize)| {
        body.len() == length || body.len() + 1 >= 2 * length
    };
    let is_odd = |line: &&Line<'_>| is_remark(line) || is_title(line) || line.is_rule();
    let repeats = lengths.iter().any(|&length| length > 1);
    if lines.is_empty()
        || !(repeats || is_expected)
        || !bodies.iter().zip(&lengths).all(is_even)
        || lines.iter().any(is_odd)
    {
        return None;
    }
    if let Some(forms) = with_marker_column(&lines) {
        return Some((forms, lengths));
    }
    // Lines that each have a label of their own are the fields of one record.
    let labels = HashSet::<&str>::from_iter(lines.iter().filter_map(|line| line.label())).len();
    let labelled = lines.iter().filter(|line| line.label().is_some()).count();
    let is_nested = lines.iter().any(|line| line.indent() != lines[0].indent());
    if is_nested || (labels > 1 && labelled * 2 > lines.len() && !is_called_list) {
        return None;
    }
    let is_path = |line: &&Line<'_>| {
        let text = line.text.trim();
        let is_rooted = ["/", "./", "${"].iter().any(|root| text.starts_with(root));
        (is_rooted && !text.contains(':')) || (line.tokens.len() == 1 && text.contains(['/', '\\']))
    };
    if lines.iter().all(is_path) && (takes_names || repeats) {
        return Some((vec![whole_line("", None, &lines)], lengths));
    }
    let bullet = marker(lines[0]).filter(|it| lines.iter().all(|line| marker(line) == Some(it)));
    let forms = match Form::alternatives(&lines, Kind::Record) {
        Some(forms) if distinct > 1 || is_called_list && lines[0].tokens[0].text == "[" => forms,
        _ => Vec::new(),
    };
    let is_padded = |slot: &Slot<'_>| {
        slot.values
            .iter()
            .any(|it| it.contains("  ") || it.contains('\t'))
    };
    let has_layout = |form: &Form<'_>| {
        let fixed = form.fixed_text();
        let is_sentence = fixed.trim().chars().all(|c| ".,!? ".contains(c));
        (!is_sentence || form.slots().count() > 1 && fixed.trim().is_empty() && is_expected)
            && form.slots().count() > 0
            && !form.slots().any(is_padded)
    };
    if !forms.is_empty() && forms.iter().all(has_layout) && (repeats || !is_sentence(lines[0])) {
        return Some((forms, lengths));
    } else if let Some(bullet) = bullet {
        return Some((vec![whole_line(bullet, None, &lines)], lengths));
    }
    let are_names = lines.iter().all(|line| is_name(line)) && bodies.iter().all(|it| is_level(it));
    let is_alone = !repeats && lines.iter().any(|line| line.text.trim().contains(' '));
    (takes_names && are_names && !is_alone).then(|| (vec![whole_line("", None, &lines)], lengths))
}

fn is_sentence(line: &Line<'_>) -> bool {
    line.tokens[0].is_word() && line.indent() == 0
}

fn is_name(line: &Line<'_>) -> bool {
    let text = line.text.trim();
    text.split(' ').count() <= MOST_NAME_WORDS
        && marker(line).is_none()
        && !text.contains([',', '\t', '|'])
        && !text.contains(": ")
        && !text.ends_with(['.', '!', '?'])
}

/// False if the first line or the last has words where the others are one each, as a heading has.
fn is_level(body: Block<'_, '_>) -> bool {
    let has_words = |line: &Line<'_>| {
        line.tokens.len() > 1
            && line
                .tokens
                .iter()
                .all(|it| it.is_word() || is_number(it.text))
    };
    let phrases = body.iter().filter(|line| has_words(line)).count();
    let is_at_edge = body.first().is_some_and(has_words) || body.last().is_some_and(has_words);
    body.len() < 2 || phrases != 1 || !is_at_edge
}

/// Lines of which some are marked in a column of their own, as the current one is in `* a`, `  b`.
fn with_marker_column<'a>(lines: &[&Line<'a>]) -> Option<Vec<Form<'a>>> {
    let (marked, plain): (Vec<&Line<'a>>, Vec<_>) =
        lines.iter().copied().partition(|it| marker(it).is_some());
    let mark = marker(marked.first()?)?;
    let column = marked[0].indent() + 2;
    let is_marked = |line: &&Line<'_>| marker(line) == Some(mark) && line.indent() + 2 == column;
    let is_plain = |line: &&Line<'_>| line.indent() == column && is_name(line);
    // Under a dash or a bullet, an indented line goes on with the item above it.
    let fits = "*>→".contains(mark)
        && !plain.is_empty()
        && marked.iter().all(is_marked)
        && plain.iter().all(is_plain);
    fits.then(|| {
        vec![
            whole_line(mark, Some("marked"), &marked),
            whole_line("", None, &plain),
        ]
    })
}

/// One slot of text for all that follows `bullet`.
fn whole_line<'a>(bullet: &str, name: Option<&str>, lines: &[&Line<'a>]) -> Form<'a> {
    let values = lines
        .iter()
        .map(|line| line.text.trim()[bullet.len()..].trim());
    let slot = Slot {
        values: values.collect(),
        ..Slot::default()
    };
    // With this name it stays text, though each line seen was a number.
    let name = name
        .or(slot.is_numeric().then_some("name"))
        .map(str::to_owned);
    let mut form = Form::default();
    if !bullet.is_empty() {
        form.push_fixed(&format!("{bullet} "));
    }
    form.parts.push(Part::Slot(Slot { name, ..slot }));
    form
}
