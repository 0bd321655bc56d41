use characters::{Character, CharacterId, CharacterStore, Profile, Voice};
use clap::Args;
use kit::{Kind, Result};
use memory::{MemoryStore, Scope};

use super::view::Summary;
use command::{Command, Context, Effect};

/// Write the profile of a new character
#[derive(Args)]
pub(super) struct Create {
    /// What it is called
    name: String,
    /// Its id [default: made from the name]
    #[arg(long)]
    id: Option<CharacterId>,
    /// A line about it
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The character's system prompt
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// One of Kokoro's voices, such as af_heart
    #[arg(long)]
    voice: Option<String>,
}

impl Command for Create {
    const NAME: &str = "create";
    const EFFECT: Effect = Effect::Writes;
    type Output = Summary;

    fn run(self, context: &mut Context) -> Result<Summary> {
        let is_chosen = self.id.is_some();
        let id = self.id.map_or_else(|| CharacterId::from_name(&self.name), Ok)?;
        if id == CharacterId::default() && !is_chosen {
            return Err(Kind::Usage
                .error("default is the id of the built-in character")
                .hint("choose another name, or give that character a profile with --id default"));
        }
        let kokoro = |name| Voice { engine: Some("kokoro".into()), kokoro_voice: Some(name), ..Voice::default() };
        let profile = Profile {
            name: Some(self.name.trim().into()),
            description: self.description,
            system_prompt: self.prompt,
            tts: self.voice.map(kokoro),
            ..Profile::default()
        };
        let character = Character { id, profile };
        let path = CharacterStore::new(&context.env).create(&character)?;
        context.note(format!("its profile is {}", path.display()));
        let inherited = inherited(context, &character.id).unwrap_or_default();
        if inherited > 0 && !context.caller().is_cloud() {
            let list = kit::text::command_line(["memory-ctl", "list", "--character-id", character.id.as_str()]);
            context.note(format!(
                "it inherits {} kept under its id: {list}",
                kit::text::count(inherited, "personal memory")
            ));
        }
        Ok((&character).into())
    }
}

fn inherited(context: &mut Context, id: &CharacterId) -> Result<usize> {
    Ok(MemoryStore::open(context.settings()?, Some(id.clone()))?.list(Some(Scope::Personal))?.len())
}
