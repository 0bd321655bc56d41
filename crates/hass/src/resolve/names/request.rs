//! The parts of a request: its places, its kind, its number, and the words left for a name.

use language::names::{Phrase, WordSet, is_contrast};
use language::vocabulary::Terms;

use super::directory::Entity;
use super::kinds;
use super::places::{self, Places};
use super::vocabulary::{self, PREPOSITIONS, QUANTIFIERS};

/// A request, read against the places of one home.
pub struct NameQuery<'a> {
    /// Its words.
    pub words: Vec<&'a str>,
    /// The words that an entity must account for.
    pub content: WordSet,
    /// The places that it speaks of.
    pub places: Vec<places::PlaceMention<'a>>,
    /// The words that are the whole name of a place.
    pub place_words: WordSet,
    /// The kind that it asks for.
    pub kind: Option<kinds::KindMention>,
    /// Whether it says "all", "every" or "both".
    pub all: bool,
    /// Whether it says "everywhere" or "in the house".
    pub everywhere: bool,
}

impl<'a> NameQuery<'a> {
    /// Reads `asked`.
    pub fn new(asked: &'a Phrase, places: &'a Places<'a>) -> Self {
        let words = asked.words();
        let places = places.mentioned(&words);
        let place_words = union(places.iter().filter(|place| place.whole));
        let quantifiers = WordSet::of(&words, |word| QUANTIFIERS.contains(&word)) - place_words;
        let house = whole_house(&words) - place_words;
        let fillers: WordSet = (0..words.len()).filter(|&at| is_filler(&words, at)).collect();
        Self {
            content: WordSet::span(0..words.len()) - quantifiers - house - (fillers - place_words),
            kind: kinds::KindMention::find(&words, place_words),
            all: !quantifiers.is_empty(),
            everywhere: !house.is_empty(),
            words,
            places,
            place_words,
        }
    }

    /// The words that name its kind.
    pub fn kind_words(&self) -> WordSet {
        self.kind.map(|kind| kind.words).unwrap_or_default()
    }

    /// The words that are neither place nor kind, which only a name can account for.
    pub fn own_words(&self) -> WordSet {
        self.content - union(self.places.iter()) - self.kind_words()
    }

    /// The noun that it is about: "spots" in "left spots in the kitchen".
    pub fn noun(&self) -> Option<usize> {
        ((self.own_words() | self.kind_words()) - WordSet::of(&self.words, is_contrast)).last()
    }

    /// Whether it names a place, and nothing in it.
    pub fn is_bare_place(&self) -> bool {
        let one_partly = matches!(&self.places[..], [only] if only.words == self.content);
        one_partly || !self.place_words.is_empty() && self.place_words == self.content
    }

    /// Whether it is a place with a plural kind, and no more: "bedroom lights".
    pub fn is_place_with_plural(&self) -> bool {
        !self.place_words.is_empty()
            && self.kind.is_some_and(|kind| kind.plural || self.all)
            && (self.place_words | self.kind_words()).covers(self.content)
            && !self.kind_words().covers(self.place_words)
    }

    /// Whether a place follows "in" or the like, and so cannot be a part of a name.
    pub fn insists_on_place(&self) -> bool {
        let before = self.place_words.first().and_then(|at| at.checked_sub(1));
        before.is_some_and(|at| PREPOSITIONS.contains(&self.words[at]))
    }

    /// The places spoken of that hold `entity`.
    pub fn places_of(&self, entity: &Entity) -> impl Iterator<Item = &places::PlaceMention<'a>> {
        self.places.iter().filter(|mention| mention.place.holds(entity.area_id.as_deref()))
    }

    /// The words that the place of `entity` accounts for.
    pub fn words_placing(&self, entity: &Entity) -> WordSet {
        union(self.places_of(entity))
    }
}

fn union<'a>(places: impl Iterator<Item = &'a places::PlaceMention<'a>>) -> WordSet {
    places.fold(WordSet::default(), |all, place| all | place.words)
}

/// At the end, these words are a part of a name: "Lamp A", "Heating On".
fn is_filler(words: &[&str], at: usize) -> bool {
    let leads = at + 1 < words.len();
    match words[at] {
        word if vocabulary::POLITE_WORDS.contains(&word) => true,
        word if vocabulary::INDEFINITE_ARTICLES.contains(&word) => leads && at == 0,
        word if vocabulary::BEFORE_NUMBERS.contains(&word) => leads && language::names::is_number(words[at + 1]),
        word => leads && PREPOSITIONS.contains(&word),
    }
}

/// The words that mean the whole home.
fn whole_house(words: &[&str]) -> WordSet {
    use vocabulary::{BEFORE_HOME, BEFORE_WHOLE_HOME, EVERYWHERE, HOME_NOUNS, WHOLE};
    let patterns: [&[Terms]; 3] = [&[BEFORE_WHOLE_HOME, WHOLE, HOME_NOUNS], &[BEFORE_HOME, HOME_NOUNS], &[EVERYWHERE]];
    let ends_request = |pattern: &&[Terms]| {
        let mut pairs = pattern.iter().rev().zip(words.iter().rev());
        pattern.len() <= words.len() && pairs.all(|(terms, word)| terms.contains(word))
    };
    let length = patterns.into_iter().find(ends_request).map_or(0, <[Terms]>::len);
    WordSet::span(words.len() - length..words.len())
}
