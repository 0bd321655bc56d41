use characters::{Character, CharacterStore, Voice};
use clap::Args;
use kit::Result;
use output::{Report, Table, View};
use serde::Serialize;

use command::{Command, Context, Effect};

/// Show a character's profile
#[derive(Args)]
pub(super) struct Info {
    /// Its id, or its name as people say it [default: the active one]
    name: Vec<String>,
    /// Show only the character's system prompt
    #[arg(long)]
    prompt: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Shown {
    Profile(Box<Character>),
    Prompt { prompt: String },
}

impl Command for Info {
    const NAME: &str = "info";
    const EFFECT: Effect = Effect::Reads;
    type Output = Shown;

    fn run(self, context: &mut Context) -> Result<Shown> {
        let characters = CharacterStore::new(&context.env);
        let character =
            if self.name.is_empty() { characters.active(None) } else { characters.find(&self.name.join(" ")) }?;
        Ok(if self.prompt { Shown::Prompt { prompt: character.prompt() } } else { Shown::Profile(character.into()) })
    }
}

impl Report for Shown {
    fn view(&self) -> View {
        let character = match self {
            Self::Profile(character) => character,
            Self::Prompt { prompt } => return View::Text(prompt.clone()),
        };
        let profile = &character.profile;
        let fields = [
            ("id", Some(character.id.as_str())),
            ("name", Some(character.name())),
            ("description", profile.description.as_deref()),
            ("background", profile.background.as_deref()),
            ("dialogue_style", profile.dialogue_style.as_deref()),
            ("appearance", profile.appearance.as_deref()),
            ("voice", profile.tts.as_ref().and_then(Voice::label)),
            ("model", profile.model_overrides.as_ref().and_then(|models| models.primary.as_deref())),
        ];
        Table::fields(fields.into_iter().filter_map(|(name, text)| Some((name, text.filter(|text| !text.is_empty())?))))
            .into()
    }
}
