//! Rows under a header, whose cells stand apart by bars, tabs or commas.

use super::block::Block;
use super::form::{Form, Part, Slot};
use crate::learn::tokens::is_number;

pub(super) struct Table<'a> {
    pub(super) header: Form<'a>,
    pub(super) row: Form<'a>,
    /// How many rows each text has.
    pub(super) lengths: Vec<usize>,
}

/// `None` if the texts are no tables. `Some(None)` if they may be, and no template would read them
/// rightly: a header that is taken for a row would be a record too many.
pub(super) fn of<'a>(bodies: &[Block<'_, 'a>]) -> Option<Option<Table<'a>>> {
    let longest = *bodies.iter().max_by_key(|body| body.len())?;
    let [header, _, ..] = longest else {
        return None;
    };
    let has_cells = |separator: &&str| {
        let mut rows = longest.iter().filter(|line| !line.is_rule());
        rows.all(|line| line.text.contains(separator))
    };
    let separator = [" | ", "|", "\t", ", ", ","].into_iter().find(has_cells)?;
    let names = cells(header.text, separator);
    let is_name = |cell: &&str| {
        let is_plain = |c: char| c.is_alphanumeric() || " _-#()%".contains(c);
        cell.trim()
            .starts_with(|c: char| c.is_alphabetic() || "#_".contains(c))
            && cell.chars().all(is_plain)
    };
    (header.is_rule() || names.iter().all(is_name)).then(|| read(bodies, longest, separator))
}

fn cells<'a>(line: &'a str, separator: &str) -> Vec<&'a str> {
    let [left, right] = edges(line);
    let inner = line.get(left.len()..line.len() - right.len());
    inner.unwrap_or_default().split(separator).collect()
}

/// The bars on either side of a row.
fn edges(line: &str) -> [&'static str; 2] {
    let left = ["| ", "|"].into_iter().find(|it| line.starts_with(it));
    let right = [" |", "|"].into_iter().find(|it| line.ends_with(it));
    [left.unwrap_or_default(), right.unwrap_or_default()]
}

fn read<'a>(
    bodies: &[Block<'_, 'a>],
    longest: Block<'_, 'a>,
    separator: &str,
) -> Option<Table<'a>> {
    let header = &longest[..1 + usize::from(longest[1].is_rule())];
    let names = cells(header[0].text, separator);
    let (mut columns, mut lengths) = (vec![Vec::new(); names.len()], Vec::new());
    for body in bodies {
        let is_headed =
            body.len() >= header.len() && body.iter().zip(header).all(|(a, b)| a.text == b.text);
        if !body.is_empty() && !is_headed {
            return None;
        }
        let rows = body.get(header.len()..).unwrap_or_default();
        for row in rows {
            let cells = cells(row.text, separator);
            let is_plain = |cell: &&str| cell.trim() == *cell && !cell.starts_with('"');
            if cells.len() != names.len() || !cells.iter().all(is_plain) || row.is_rule() {
                return None;
            }
            columns
                .iter_mut()
                .zip(cells)
                .for_each(|(column, cell)| column.push(cell));
        }
        lengths.push(rows.len());
    }
    let has_numbers = |column: &Vec<&str>| column.iter().all(|cell| is_number(cell));
    let is_header = header.len() > 1 || columns.iter().any(has_numbers);
    if !is_header || columns[0].is_empty() || names.iter().any(|name| name.trim() != *name) {
        return None;
    }
    let ([left, right], mut row) = (edges(header[0].text), Form::default());
    for (at, (name, values)) in names.into_iter().zip(columns).enumerate() {
        row.push_fixed(if at == 0 { left } else { separator });
        row.parts.push(Part::Slot(Slot {
            values,
            name: Some(name.into()),
            ..Slot::default()
        }));
    }
    row.push_fixed(right);
    let lines = Vec::from_iter(header.iter().map(|line| line.text));
    let parts = vec![Part::Fixed(lines.join("\n"))];
    Some(Table {
        header: Form { parts },
        row,
        lengths,
    })
}
