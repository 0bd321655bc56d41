use std::path::PathBuf;

use clap::Args;
use command::{Command, Context, Effect, OutputFile};
use hass::the_one;
use kit::{Kind, Result, store};
use output::{Report, View};
use serde::Serialize;

const ENDINGS: [&str; 5] = ["png", "gif", "webp", "svg", "jpg"];

/// Save the picture that a camera shows now, and print its path
#[derive(Args)]
pub(super) struct Snapshot {
    /// The camera, if the house has several
    camera: Vec<String>,
    /// A new file to write [default: in snapshots/ of the data folder]
    #[arg(long, short, value_name = "FILE")]
    output: Option<OutputFile>,
}

#[derive(Serialize)]
pub(super) struct Saved {
    entity_id: String,
    /// `None` for a key's model, which gets only the picture itself.
    path: Option<PathBuf>,
    bytes: usize,
}

impl Command for Snapshot {
    const NAME: &str = "camera snapshot";
    const EFFECT: Effect = Effect::Writes;
    const TRAITS: &[command::Trait] = &[command::Trait::NeedsAllow];
    type Output = Saved;

    fn run(self, context: &mut Context) -> Result<Saved> {
        self.output.iter().try_for_each(|file| context.require_new_file(file))?;
        let is_keyed = context.caller().key().is_some();
        if is_keyed && self.output.is_none() && !context.caller().is_model() {
            return Err(Kind::Usage.error("a key has no data folder to save it in").hint("add --output FILE"));
        }
        let name = Some(self.camera.join(" ")).filter(|name| !name.is_empty());
        let house = context.house()?;
        let camera = house.with_facts(|facts| {
            let camera = the_one(facts.find_in("camera", name.as_deref())?, "camera", "its name")?.id;
            match facts.state(&camera).map(|state| state.state.as_str()) {
                Some("unavailable") => Err(Kind::Failed.error(format!("{camera} is unavailable"))),
                _ => Ok(camera),
            }
        })?;
        let (picture, kind) = house.picture(&camera).map_err(|error| error.about(&camera))?;
        let ending = ENDINGS.into_iter().find(|ending| kind.contains(ending)).unwrap_or("jpg");
        let given = self.output.as_ref().and_then(|file| file.0.extension()?.to_str());
        let given = given.map(|given| given.to_lowercase().replace("jpeg", "jpg"));
        if let Some(other) = given.filter(|given| given != ending && ENDINGS.contains(&given.as_str())) {
            let error = Kind::Usage.error(format!("{camera} gives a .{ending} picture, not a .{other}"));
            return Err(error.hint(format!("name a file that ends in .{ending}")));
        }
        let path = match self.output {
            Some(file) => context.write_file(&file, &picture).map(|()| Some(file.0))?,
            None if is_keyed => None,
            None => {
                let (name, time) = (language::names::fold(&camera), context.env.now().format("%Y%m%dT%H%M%S%3fZ"));
                let file = format!("snapshots/{}-{time}.{ending}", name.replace(' ', "_"));
                let path = context.env.data_dir().join(file);
                store::replace(&path, &picture).map(|()| Some(path))?
            }
        };
        let saved = Saved { entity_id: camera, path, bytes: picture.len() };
        context.attach_picture(kind, picture);
        Ok(saved)
    }
}

impl Report for Saved {
    fn view(&self) -> View {
        View::Text(self.path.as_ref().map_or_else(|| self.entity_id.clone(), |path| path.display().to_string()))
    }
}
