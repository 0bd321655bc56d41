use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, value_parser};
use command::{Command, Context, Effect};
use kit::{Error, Kind, Result};
use services::gaze::{ImageFolder, ImageRequest};

use super::jobs::{self, Form, Jobs};
use super::shared::{ServerOption, usual_preset};

const EXAMPLES: &str = "Examples:
  gaze-ctl generate \"a lighthouse at dusk\"
  gaze-ctl generate --preset portrait --count 2 --no-wait";

/// Generate images, save them and print their paths
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Generate {
    /// What the image should show. GAZE adds it to the preset's own prompt
    words: Vec<String>,
    /// The prompt, given as an option
    #[arg(long, aliases = ["positive", "extra-positive"], value_name = "TEXT", conflicts_with = "words")]
    prompt: Option<String>,
    /// What the image should not show
    #[arg(long, alias = "extra-negative", value_name = "TEXT")]
    negative: Option<String>,
    /// A preset's slug or name [default: the active character's]
    #[arg(long, short)]
    preset: Option<String>,
    /// Take this character's preset
    #[arg(long, value_name = "NAME", conflicts_with = "preset")]
    character: Option<String>,
    /// Run this graph on ComfyUI, as saved by File > Export (API)
    #[arg(long, alias = "workflow", value_name = "FILE", conflicts_with_all = ["preset", "character"])]
    graph: Option<PathBuf>,
    /// The model
    #[arg(long, value_name = "NAME")]
    checkpoint: Option<String>,
    /// How many images, up to 20
    #[arg(long, short = 'n', default_value_t = 1, value_name = "N", value_parser = value_parser!(u8).range(1..=20))]
    count: u8,
    /// The random seed; reuse one to repeat an earlier image [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The width, together with --height
    #[arg(long, value_name = "PIXELS", requires = "height", value_parser = value_parser!(u32).range(16..=16384))]
    width: Option<u32>,
    /// The height, together with --width
    #[arg(long, value_name = "PIXELS", requires = "width", value_parser = value_parser!(u32).range(16..=16384))]
    height: Option<u32>,
    /// The sampler's steps, on ComfyUI
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10000))]
    steps: Option<u32>,
    /// A folder, or a new file such as cat.png [default: images/ in the data folder]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// How long to wait for the images
    #[arg(long, value_name = "TIME", default_value = jobs::DEFAULT_TIMEOUT, value_parser = kit::text::parse_duration)]
    timeout: Duration,
    /// Print the job's id at once; `status` fetches the images later
    #[arg(long, conflicts_with_all = ["timeout", "output"])]
    no_wait: bool,
    #[command(flatten)]
    route: ServerOption,
}

impl Command for Generate {
    const NAME: &str = "generate";
    const EFFECT: Effect = Effect::Writes;
    const TRAITS: &[command::Trait] = &[command::Trait::UsesMachine];
    type Output = Jobs;

    fn run(self, context: &mut Context) -> Result<Jobs> {
        let route = ServerOption { comfyui: self.route.comfyui || self.graph.is_some() };
        let gallery = ImageFolder::new(&context.env, self.output.as_deref().and_then(Path::to_str))?;
        let mut generator = route.generator(context, (!self.no_wait).then_some(self.timeout))?;
        let mut queued = generator.queue(&self.order(context)?)?;
        context.note_all(std::mem::take(&mut queued.notes));
        if self.no_wait {
            context.note(format!("for the images: {}", jobs::resume_command(&queued.jobs, route)));
            return Ok(Jobs { jobs: queued.jobs, form: Form::Ids, fault: queued.fault });
        }
        let fault = jobs::collect(context, &mut generator, &mut queued.jobs, &gallery, Some(self.timeout), route);
        // The job has been submitted, so a later error must not suggest submitting it again.
        let is_unseen = |error: &Error| matches!(error.kind, Kind::Unreachable | Kind::NotFound);
        let fault =
            fault.map(|error| if is_unseen(&error) { Error { kind: Kind::Unconfirmed, ..error } } else { error });
        context.note_all(fault.as_ref().and(queued.fault.as_ref()).map(Error::to_string));
        Ok(Jobs { jobs: queued.jobs, form: Form::Paths, fault: fault.or(queued.fault) })
    }
}

impl Generate {
    fn order(&self, context: &Context) -> Result<ImageRequest> {
        let is_chosen = self.preset.is_some() || self.graph.is_some();
        let usual = if is_chosen { None } else { usual_preset(context, self.character.as_deref())? };
        if let (Some(character), None) = (&self.character, &usual) {
            let hint = "add one to gaze_presets in its profile, or use --preset";
            return Err(Kind::NotFound.error(format!("the character {character:?} has no preset")).hint(hint));
        }
        let prompt = self.prompt.clone().unwrap_or_else(|| self.words.join(" "));
        Ok(ImageRequest {
            preset: self.preset.clone().or(self.character.as_ref().and(usual.clone())),
            usual_preset: usual,
            graph: self.graph.as_deref().map(|path| context.env.expand(&path.to_string_lossy())),
            prompt: Some(prompt).filter(|prompt| !prompt.trim().is_empty()),
            negative: self.negative.clone(),
            checkpoint: self.checkpoint.clone(),
            seed: self.seed,
            size: self.width.zip(self.height),
            steps: self.steps,
            count: self.count,
        })
    }
}
