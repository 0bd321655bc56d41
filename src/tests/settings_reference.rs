//! Writes the tables of `docs/reference/settings.md`, and checks that they are current.

use std::fs;
use std::path::Path;

use kit::settings::{self, Setting, TableSchema};

/// Everything after this line of the page is generated.
const MARKER: &str = "<!-- The rest is generated from each `settings_table!` by `UPDATE_DOCS=1 cargo test --bin homeai reference`. -->\n";

#[test]
fn the_settings_reference_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference/settings.md");
    let on_disk = fs::read_to_string(&path).unwrap();
    let (introduction, _) = on_disk.split_once(MARKER).unwrap();
    let tables: String = settings::tables().into_iter().map(section).collect();
    let page = format!("{introduction}{MARKER}{tables}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    } else {
        assert!(on_disk == page, "settings.md is stale: run `UPDATE_DOCS=1 cargo test --bin homeai reference`");
    }
}

#[test]
fn no_table_or_variable_is_declared_twice_and_every_named_tool_exists() {
    let tables = settings::tables().into_iter().map(|table| table.name);
    let variables = settings::all().flat_map(|setting| setting.variables).copied();
    let mut seen = std::collections::BTreeSet::new();
    for name in tables.chain(variables) {
        assert!(seen.insert(name), "{name:?} is declared twice");
    }
    for name in settings::all().flat_map(|setting| setting.read_by) {
        assert!(tools::TOOLS.iter().any(|tool| tool.name == *name), "there is no tool {name}");
    }
}

fn section(table: &TableSchema) -> String {
    let title = if table.name.is_empty() { "Top-level keys".into() } else { format!("`[{}]`", table.name) };
    let head = "| Key | Type | Default | Variable | Meaning |\n| --- | --- | --- | --- | --- |\n";
    let rows: String = table.settings.iter().map(row).collect();
    format!("\n### {title}\n\n{}\n\n{head}{rows}", table.description.trim())
}

fn row(setting: &Setting) -> String {
    let default = (setting.default)().map(|value| format!("`{value}`")).unwrap_or_default();
    let variables: Vec<_> = setting.variables.iter().map(|name| format!("`{name}`")).collect();
    let (type_name, meaning) = ((setting.type_name)(), setting.description.trim());
    format!("| `{}` | {type_name} | {default} | {} | {meaning} |\n", setting.key, variables.join(" or "))
}
