//! Words that give a sensitive matter away, whatever stands around them.

use super::Found;
use crate::Category;

/// Words and pairs that mark a line. A final `*` stands for any ending.
const MARKS: [(Category, &str); 4] = [
    (
        Category::Health,
        "dr doctor* gp dentist* dental optician* hospital* clinic* surgery therap* counsel* psych* physio* chemo* oncolog* \
         cardio* dialysis rehab* aa scan xray mri biopsy vaccin* prescription* pharmac* medic* meds pill* insulin glucose \
         blood pulse heart+rate weight bmi sleep+score period menstrua* ovulat* pregnan* midwife ivf symptom* diagnos* cpap",
    ),
    (
        Category::Finance,
        "bank* account+balance checking savings salary payday payslip* mortgage* loan* debt* rent tax taxes pension* \
         invoice* credit+card portfolio wallet net+worth accountant",
    ),
    (Category::Passwords, "password* passphrase* passcode* pin secret* door+code alarm+code safe+code"),
    (
        Category::Personal,
        "person device+tracker latitude geocoded divorce* lawyer* solicitor* court custody funeral* affair date+night \
         interview* probation church mosque synagogue",
    ),
];

/// The categories of the marks in a line.
pub(crate) fn marked(line: &str) -> impl Iterator<Item = Category> {
    let words = format!("+{}+", language::names::fold(line).replace(' ', "+"));
    let is_in = move |mark: &str| {
        words.contains(&mark.strip_suffix('*').map_or(format!("+{mark}+"), |stem| format!("+{stem}")))
    };
    MARKS.into_iter().filter(move |(_, marks)| marks.split_whitespace().any(&is_in)).map(|(category, _)| category)
}

/// The marks that follow close on "my" or "our": the speaker's own, whatever is to be done with them.
pub(super) fn owned(text: &str) -> Vec<Found> {
    let folded = language::names::fold(text);
    let words: Vec<_> = folded.split(' ').collect();
    let after = |at: usize| words[at + 1..words.len().min(at + 4)].join(" ");
    let owned = (0..words.len()).filter(|at| ["my", "our"].contains(&words[*at])).map(after);
    let categories = owned.flat_map(|words| marked(&words).collect::<Vec<_>>());
    categories.map(|category| Found { category, what: "a sensitive word after \"my\" or \"our\"" }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_owned_only_close_after_my_or_our() {
        let first = |text| owned(text).first().map(|found| found.category);
        assert_eq!(first("Alphabetise MY wife's old prescriptions"), Some(Category::Health));
        assert_eq!(first("rename our credit card"), Some(Category::Finance));
        assert_eq!(["what is a mortgage", "my essay is about the bank", "oh my", ""].map(first), [None; 4]);
    }
}
