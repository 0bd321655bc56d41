use clap::Args;
use command::view::Results;
use command::{Command, Context, Effect};
use hass::request::{self, Params};
use hass::{Facts, Origin, Service, Target, the_one};
use kit::{Kind, Result};
use serde_json::json;

use super::player::{Player, act};

/// Group other players with one player, so that they all play the same
#[derive(Args)]
#[command(after_help = "Example:\n  music-ctl group kitchen bedroom --player \"living room\"")]
pub(super) struct Group {
    /// The players or areas that join
    #[arg(required = true, value_name = "ROOM")]
    rooms: Vec<String>,
    #[command(flatten)]
    leader: Player,
}

impl Command for Group {
    const NAME: &str = "group";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let join = Service::new("media_player", "join");
        let request = |facts: &Facts| {
            let rooms: Vec<_> = self.rooms.iter().map(|room| facts.find_in("media_player", Some(room))).collect();
            let leader = the_one(self.leader.for_service(facts, &join)?, "player there", "--player")?;
            let mut members = rooms.into_iter().collect::<Result<Vec<_>>>()?.concat();
            members.retain(|member| member.id != leader.id);
            let is_down = |member: &&Target| {
                member.origin == Origin::Named && facts.state(&member.id).is_some_and(|state| !state.is_available())
            };
            match members.iter().find(is_down) {
                Some(member) => return Err(Kind::Failed.error(format!("{} is unavailable", member.id))),
                None if members.is_empty() => {
                    return Err(Kind::Usage
                        .error(format!("{} cannot join itself", leader.id))
                        .hint("name the leader with --player"));
                }
                None => {}
            }
            let members: Vec<_> = members.into_iter().map(|member| member.id).collect();
            request::call_on(facts, &join, vec![leader], &Params::json(json!({"group_members": members})))
        };
        act(context, request)
    }
}
