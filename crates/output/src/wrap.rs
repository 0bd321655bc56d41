//! Breaking a remark at spaces. A command is left whole, so that it can be copied.

/// How far the lines after a remark's first are indented.
pub(super) const INDENT: usize = 2;

/// `text` in lines that fit `width`, the first of which begins at the column `start`.
pub(super) fn lines(text: &str, start: usize, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut column = start;
    for piece in pieces(text) {
        let length = piece.chars().count();
        match lines.last_mut() {
            Some(line) if column + 1 + length <= width => {
                line.extend([" ", &piece]);
                column += 1 + length;
            }
            earlier => {
                column = if earlier.is_some() { INDENT } else { start } + length;
                lines.push(piece);
            }
        }
    }
    lines
}

/// The words of a text. A command is one: what is in backticks, or all from a program's name on.
fn pieces(text: &str) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    let (mut is_quoted, mut is_command) = (false, false);
    for word in text.split(' ') {
        match pieces.last_mut().filter(|_| is_quoted || is_command) {
            Some(piece) => piece.extend([" ", word]),
            None => pieces.push(word.to_owned()),
        }
        is_quoted ^= word.matches('`').count() % 2 == 1;
        is_command |= !is_quoted && (word.ends_with("-ctl") || matches!(word, "homeai" | "moltbot-ha"));
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_breaks_at_spaces_and_commands_do_not() {
        let hint = "ask the user, and only then run: ha-ctl unlock 'front door' --force";
        assert_eq!(lines(hint, 6, 24), ["ask the user, and", "only then run:", "ha-ctl unlock 'front door' --force"]);
        assert_eq!(lines("look with `ha-ctl state a.b` at it", 6, 20), ["look with", "`ha-ctl state a.b`", "at it"]);
        assert_eq!(lines("  two  spaces", 6, usize::MAX), ["  two  spaces"]);
    }
}
