//! The roles that words can have in a command. The vocabulary maps words to these values.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// It makes no difference, as "please" and "just" do.
    Filler,
    /// "the", "my".
    Determiner,
    /// "I want", "I need".
    Wish,
    /// A verb that leaves the action to other words, as "turn" and "set" do.
    Verb,
    /// "and", "then".
    Join,
    /// A comma or a full stop.
    Pause,
    Action(Action),
    /// A word that starts or ends something and may stand anywhere, as "off" does.
    Particle(Action),
    /// A verb that says which way: "raise", "dim".
    Move(Option<Property>, Direction),
    /// Any other word that does: "up", "louder".
    Toward(Option<Property>, Direction),
    /// "dark", "loud". It is what is wanted, or after "too" what is not.
    Quality(Option<Property>, Direction),
    /// A whole complaint, with the way that things should go: "I can't hear".
    Complaint(Property, Direction),
    /// "less", which turns the next direction round.
    Less,
    /// "more", which means up if nothing else gives a direction.
    More,
    Too,
    /// "is", "it's".
    Copula,
    /// "make sure", "should be": the state that follows is wanted, and not reported.
    Ensure,
    Property(Property),
    Activity(Activity),
    Number(f64),
    Unit(Unit),
    /// A level in percent that has a word: "half", "maximum".
    Level(u8),
    Size(Size),
    Colour,
    To,
    By,
    At,
    From,
    For,
    /// "in", "of", and an "on" that leads to a place.
    In,
    All,
    Here,
    House,
    Pronoun,
    /// A word that keeps the sentence from being carried out now.
    Obstacle(Obstacle),
    /// A part of a name.
    Name,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    On,
    Off,
    Toggle,
    Start,
    Stop,
    Open,
    Close,
    Lock,
    Unlock,
    Pause,
    Play,
    Resume,
    Next,
    Previous,
    Mute,
    Unmute,
    Dock,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Brightness,
    Colour,
    Volume,
    Temperature,
    Speed,
    Position,
    Humidity,
}

/// Something that says which kind of device is meant without naming one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Music,
    Cleaning,
    Mowing,
    Watering,
    Coffee,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Percent,
    Degrees,
    Celsius,
    Fahrenheit,
    Kelvin,
}

/// How far something is to move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Little,
    Much,
    Fully,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Negation,
    Condition,
    Exception,
    Time,
    Choice,
    NoChange,
    Thanks,
    Sign,
}

impl Role {
    /// Whether a sentence would still make sense, but another one, if this word were a part of a name.
    pub fn may_be_in_name(self) -> bool {
        matches!(
            self,
            Self::Colour
                | Self::Quality(..)
                | Self::Toward(..)
                | Self::Level(_)
                | Self::Size(_)
                | Self::Property(_)
                | Self::Activity(_)
                | Self::House
                | Self::Join
        )
    }
}

impl Direction {
    pub fn opposite(self) -> Self {
        if self == Self::Up { Self::Down } else { Self::Up }
    }

    pub fn sign(self) -> f64 {
        if self == Self::Up { 1.0 } else { -1.0 }
    }
}
