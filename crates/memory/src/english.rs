//! The English words that search and the comparison of memories rely on.

/// Verbs that commonly follow the subject of a memory.
pub(crate) const VERBS: &str = "am is are was were has have had does do can cannot will must should isn't doesn't don't can't like \
    likes love loves hate hates prefer prefers want wants need needs take takes drink drinks eat eats work works live \
    lives go goes get gets use uses play plays sleep sleeps wake wakes come comes keep keeps drive drives";
/// Words that are no part of a subject.
pub(crate) const NOT_IN_SUBJECTS: &str =
    "a an the our my of for in on at to now new also still always never usually no longer";
/// People whom a memory may name by way of another, as in "Sam's sister".
pub(crate) const RELATIONS: &str =
    "wife husband partner son daughter mother mum mom father dad sister brother friend dog cat";

/// Words that say nothing about what a query is looking for.
pub(crate) const FILLERS: &str = "a about after all also am an and any are as at be been before being both but by can could d did \
    do does doing for from had has have having he her hers him his how i if in into is it its just ll m me my of on or \
    our ours re s she should so some t than that the their them then there these they this those to too us ve very was \
    we were what when where which while who whom whose why will with would you your";

/// How the user speaks of themselves, and what a memory calls them.
pub(crate) const FIRST_PERSON: &str = "i i'm we";
pub(crate) const USER: &str = "user";
