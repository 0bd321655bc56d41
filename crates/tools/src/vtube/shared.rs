//! What the commands of `vtube-ctl` share: the connection, and a character's expressions.

use characters::CharacterStore;
use command::Context;
use kit::Result;
use services::vtube::{StateExpressions, VtubeClient, VtubeSession};

pub(super) fn studio(context: &mut Context) -> Result<VtubeSession> {
    VtubeClient::new(context.settings()?)?.enter()
}

/// The states that a character has filled in; the active one's, if none is named.
pub(super) fn states(context: &Context, character: Option<&str>) -> Result<StateExpressions> {
    let characters = CharacterStore::new(&context.env);
    let character = character.map_or_else(|| characters.active(None), |name| characters.find(name))?;
    let all = character.profile.live2d_expressions.into_iter().flatten();
    let all = all.filter_map(|(state, target)| Some((state, target?.trim().to_owned())));
    Ok(all.filter(|(_, target)| !target.is_empty()).collect())
}
