//! YAML as Home Assistant writes it and as people paste it.

mod read;
mod write;

pub use read::read;
pub use write::write;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn pasted_yaml_reads_as_clean_yaml() {
        let clean = json!({"to": "on", "at": "7:30:00", "code": "0123", "enabled": false, "list": [1.5, "a\nb\n"]});
        let text = "to: on\nat: 7:30:00\ncode: 0123\nenabled: off\nlist:\n  - 1.5\n  - |\n    a\n    b\n";
        for pasted in [
            text.to_owned(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            format!("```yaml\n{text}```\n"),
            format!("---\n{text}...\n"),
            text.replace("  ", "\u{a0}\u{a0}"),
            text.lines().map(|line| format!("    {line}\n")).collect(),
            format!("{clean:#}").replace("  ", "\t"),
        ] {
            assert_eq!(read(&pasted).unwrap(), clean, "{pasted}");
        }
    }

    #[test]
    fn anchors_and_merges_are_resolved() {
        let merged = read("a: &base {x: 1, y: 2}\nb:\n  y: 3\n  <<: *base\nvariables: {quiet: off}").unwrap();
        assert_eq!((&merged["b"], &merged["variables"]), (&json!({"y": 3, "x": 1}), &json!({"quiet": false})));
    }

    #[test]
    fn what_cannot_be_saved_is_refused_with_its_line() {
        let bomb: String =
            (1..12).map(|n| format!("k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 9].join(","))).collect();
        for (text, said) in [
            ("a: 1\nb: [1,\nc: }".to_owned(), "line "),
            ("a: 1\na: 2".into(), "line 2: the key a"),
            ("a: 1\nb: !secret door_code".into(), "line 2: !secret"),
            ("a: !include b.yaml".into(), "line 1: !include"),
            ("a:\n  b: {{ x }}".into(), "line 2: a template"),
            ("a: {1: b}".into(), "line 1: Home Assistant would store the key 1"),
            ("a: 1\n---\nb: 2".into(), "line 2: there is a second document"),
            (format!("k0: &k0 lol\n{bomb}"), "too large"),
            ("- ".repeat(200), "nested too deeply"),
        ] {
            let message = read(&text).unwrap_err().message;
            assert!(message.contains(said), "{message}");
        }
    }

    fn any_value() -> impl Strategy<Value = Value> {
        let text = prop_oneof![
            "[ -~\n\té\u{a0}\u{2028}]{0,12}",
            "( |\n|a|#|:|-|'|```){0,6}",
            "(on|No|null|~|1|1.5|1e3|0x1F|07:30|2027-01-08|<<|=|\\.inf)",
        ];
        let leaf = prop_oneof![
            text.clone().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            prop_oneof![Just(1e21), Just(1e-9), Just(2.0), Just(-0.5)].prop_map(Value::from),
            any::<Option<bool>>().prop_map(Value::from),
        ];
        leaf.prop_recursive(3, 20, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text.clone(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn what_is_written_reads_back(value in any_value()) {
            let value = json!({"key": value});
            let text = write(&value);
            prop_assert!(!text.contains(|c| c != '\n' && kit::text::is_unsafe(c)));
            prop_assert_eq!(read(&text).unwrap(), value, "{}", text);
        }
    }
}
