//! Which of a skill's files may hold secrets, judging by their names.

use std::path::Path;

use super::files::FileNode;

const ENDINGS: [&str; 8] = ["env", "key", "log", "p12", "pem", "pfx", "ppk", "tgz"];
const SSH_KEYS: [&str; 4] = ["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
const KEY_WORDS: [&str; 6] = ["apikey", "credential", "key", "password", "secret", "token"];
/// Only data files are judged by the words in their names: `token.py` and `api-keys.md` are part of the skill.
const DATA: [&str; 11] = ["", "cfg", "conf", "csv", "ini", "json", "pickle", "toml", "txt", "yaml", "yml"];

pub(super) fn is_private(path: &Path, node: &FileNode) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let has = |known: &[&str]| {
        stem.split(|c: char| !c.is_alphabetic()).any(|word| known.contains(&word.trim_end_matches('s')))
    };
    let is_script = matches!(node, FileNode::File { bytes, .. } if bytes.starts_with(b"#!"));
    let is_data = DATA.contains(&ending) && !is_script && !has(&["example", "sample", "template"]);
    path.split('/').any(|part| part.starts_with('.') || part == "secrets")
        || ENDINGS.contains(&ending)
        || SSH_KEYS.contains(&name)
        || (is_data && has(&KEY_WORDS))
}
