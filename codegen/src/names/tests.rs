use super::*;

fn allocated(wires: &[&str], style: Style) -> Vec<String> {
    let ladders: Vec<_> = wires.iter().map(|wire| Ladder::new(wire, style)).collect();
    allocate(&ladders)
}

#[test]
fn snake_names_are_the_obvious_ones() {
    for (wire, name) in [
        ("perPage", "per_page"),
        ("API-get-user", "api_get_user"),
        ("HTMLBody", "html_body"),
        ("userIDs", "user_ids"),
        ("sha256Sum", "sha256_sum"),
        ("$filter", "filter"),
        ("+1", "plus_1"),
        ("utf-8", "utf_8"),
        ("2nd", "_2nd"),
        ("", "empty"),
        ("self", "self_"),
        ("größe", "grosse"),
    ] {
        assert_eq!(plain(wire, Style::Snake), name);
    }
}

#[test]
fn variants_spell_out_symbols() {
    for (wire, name) in [
        ("OPEN", "Open"),
        ("REQUEST_CHANGES", "RequestChanges"),
        ("+1", "Plus1"),
        ("-1", "Minus1"),
        ("reactions-+1", "ReactionsPlus1"),
        ("reactions--1", "ReactionsMinus1"),
        ("-price", "MinusPrice"),
        ("utf-8", "Utf8"),
        ("gpt-4.1", "Gpt4_1"),
        ("c++", "CPlusPlus"),
        ("text/plain", "TextPlain"),
        ("<=", "LessThanOrEqual"),
        ("self", "Self_"),
        ("北京", "BeiJing"),
    ] {
        assert_eq!(plain(wire, Style::Variant), name);
    }
}

#[test]
fn names_that_collapse_all_leave_the_plain_one() {
    assert_eq!(
        allocated(&["due-date", "due_date", "dueDate", "id"], Style::Snake),
        [
            "due_minus_date",
            "due_underscore_date",
            "due_date_camel",
            "id"
        ]
    );
    assert_eq!(
        allocated(&["price", "Price", "-price"], Style::Variant),
        ["PriceLower", "PricePascal", "MinusPrice"]
    );
}

#[test]
fn a_name_never_passes_to_another_wire_name() {
    let wires = [
        "a-b",
        "a_b",
        "aB",
        "a_minus_b",
        "a-minus-b",
        "a_b_camel",
        "A_b",
        "A_B",
        "AB",
        "",
        "empty",
    ];
    let subset = |mask: usize| -> Vec<&str> {
        let chosen = (0..wires.len()).filter(|bit| mask >> bit & 1 == 1);
        chosen.map(|bit| wires[bit]).collect()
    };
    for mask in 0..1 << wires.len() {
        let old = subset(mask);
        let before: HashMap<_, _> = allocated(&old, Style::Snake).into_iter().zip(old).collect();
        assert_eq!(before.len(), mask.count_ones() as usize);
        for added in 0..wires.len() {
            let new = subset(mask | 1 << added);
            for (name, wire) in allocated(&new, Style::Snake).iter().zip(new) {
                assert!(before.get(name).is_none_or(|old| *old == wire), "{name}");
            }
        }
    }
}

#[test]
fn every_keyword_is_found_and_becomes_raw() {
    for keyword in KEYWORDS {
        assert_eq!(ident(keyword).to_string(), format!("r#{keyword}"));
    }
}
