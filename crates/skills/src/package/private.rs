//! Which of a skill's files are not for others' eyes, going by their names.

use std::path::Path;

use super::files::Node;

const ENDINGS: [&str; 8] = ["env", "key", "log", "p12", "pem", "pfx", "ppk", "tgz"];
const SSH_KEYS: [&str; 4] = ["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
const KEY_WORDS: [&str; 6] = ["apikey", "credential", "key", "password", "secret", "token"];
/// Only data is judged by its words: `token.py` and `api-keys.md` are part of the skill.
const DATA: [&str; 11] = ["", "cfg", "conf", "csv", "ini", "json", "pickle", "toml", "txt", "yaml", "yml"];

pub(super) fn is_private(path: &Path, node: &Node) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let has = |known: &[&str]| {
        stem.split(|c: char| !c.is_alphabetic()).any(|word| known.contains(&word.trim_end_matches('s')))
    };
    let is_script = matches!(node, Node::File { bytes, .. } if bytes.starts_with(b"#!"));
    let is_data = DATA.contains(&ending) && !is_script && !has(&["example", "sample", "template"]);
    path.split('/').any(|part| part.starts_with('.') || part == "secrets")
        || ENDINGS.contains(&ending)
        || SSH_KEYS.contains(&name)
        || (is_data && has(&KEY_WORDS))
}
