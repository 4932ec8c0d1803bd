//! Giving each file the same path in all three trees, so that a move meets the other side's edit.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::files::FlatTree;
use crate::format::{Agent, Homes, PathKind, Team, WorkFile, ZonePath, merge, text};
use crate::store::Store;

/// The merge base and the two sides. Nothing here depends on the order of the sides.
pub struct Trees {
    pub base: FlatTree,
    pub sides: [FlatTree; 2],
}

/// Folders, each with the folder that it becomes.
type Moves = BTreeMap<ZonePath, ZonePath>;

impl Trees {
    pub fn align(&mut self, store: &Store) -> Result<()> {
        self.follow_workstations(store, &ZonePath::root())?;
        self.join_namesakes(store)?;
        for team in workstations(&self.base).filter(Agent::is_lead).filter_map(|lead| lead.team().cloned()) {
            self.follow_workstations(store, &team.teammates())?;
        }
        self.agree_on_spelling(store)?;
        self.follow_documents(store)?;
        self.keep_workstations_in_use();
        Ok(())
    }

    fn all(&mut self) -> [&mut FlatTree; 3] {
        let [first, second] = &mut self.sides;
        [&mut self.base, first, second]
    }

    /// Follows the renames and promotions of the workstations in `parent`.
    fn follow_workstations(&mut self, store: &Store, parent: &ZonePath) -> Result<()> {
        let before = homes(store, &self.base, parent)?;
        let after = [homes(store, &self.sides[0], parent)?, homes(store, &self.sides[1], parent)?];
        let mut moves: [Moves; 3] = Default::default();
        for agent in before.agents() {
            let old = &agent.dir();
            // Where it was removed and a newcomer has its name, what the other side did in it goes aside.
            let gone =
                |after: &Homes| if after.contains(agent) { agent.retired(1).dir() } else { agent.dir() };
            let now = after
                .each_ref()
                .map(|after| before.successor(agent, after).map_or(gone(after), |it| it.dir()));
            let now = now.each_ref();
            // Of two new homes a team's comes first, because only it has room for teammates.
            let home = now.into_iter().max_by_key(|&dir| (dir != old, is_team(dir), dir)).unwrap_or(old);
            for (moves, from) in moves.iter_mut().zip([old, now[0], now[1]]) {
                moves.extend((from != home).then(|| (from.clone(), home.clone())));
            }
            for (side, given_up) in self.sides.iter_mut().zip(now) {
                if given_up != old && given_up != home && side.within(given_up).next().is_some() {
                    let path = given_up.join(WorkFile::FORMER_HOMES);
                    side.set_text(store, &path, format!("{}{given_up}\n", side.text(store, &path)?))?;
                }
            }
        }
        self.all()
            .into_iter()
            .zip(&moves)
            .try_for_each(|(files, moves)| move_workstations(store, files, moves))
    }

    /// A solo agent on one side and a lead of that name on the other are one agent, who leads.
    fn join_namesakes(&mut self, store: &Store) -> Result<()> {
        let agents = self.sides.each_ref().map(|side| workstations(side).collect::<Vec<_>>());
        let mut moves = Moves::new();
        for (here, there) in [(&agents[0], &agents[1]), (&agents[1], &agents[0])] {
            for solo in here.iter().filter(|agent| agent.team().is_none() && !there.contains(agent)) {
                let namesake = |agent: &&Agent| agent.is_lead() && agent.name().matches(solo.name().as_str());
                let lead = there.iter().find(namesake).filter(|lead| !here.contains(lead));
                moves.extend(lead.map(|lead| (solo.dir(), lead.dir())));
            }
        }
        self.all().into_iter().try_for_each(|files| move_workstations(store, files, &moves))
    }

    /// Names that differ only in case are one name. A new spelling beats the base's, and lower case upper.
    fn agree_on_spelling(&mut self, store: &Store) -> Result<()> {
        let old_folders = self.base.folders();
        let mut spellings: HashMap<String, BTreeSet<(bool, String)>> = HashMap::new();
        for side in &self.sides {
            for path in side.folders().iter().chain(side.paths()) {
                let is_new = !old_folders.contains(path) && self.base.get(path).is_none();
                spellings
                    .entry(text::fold(path.as_str()))
                    .or_default()
                    .insert((is_new, path.file_name().to_owned()));
            }
        }
        spellings.retain(|_, spellings| spellings.len() > 1);
        if spellings.is_empty() {
            return Ok(());
        }
        let respelt = |path: &ZonePath| {
            let agreed = |part: &ZonePath| Some(spellings.get(&text::fold(part.as_str()))?.last()?.1.clone());
            let mut names: Vec<String> = path
                .ancestors()
                .map(|part| agreed(&part).unwrap_or_else(|| part.file_name().to_owned()))
                .collect();
            names.reverse();
            ZonePath::parse(&names.join("/")).ok().filter(|respelt| respelt != path)
        };
        for files in self.all() {
            files.relocate(store, respelt)?;
            // A roster spells each name as its folder now does.
            let folders = workstations(files).map(|agent| (agent.dir(), agent.dir())).collect();
            rename_in_rosters(store, files, &folders)?;
        }
        Ok(())
    }

    /// Follows documents into the archive, and out of it again.
    fn follow_documents(&mut self, store: &Store) -> Result<()> {
        let [before, first, second] = self.all().map(|files| documents(files));
        let mut moves = Moves::new();
        for (document, one) in &first {
            let Some(another) = second.get(document).filter(|another| *another != one) else { continue };
            let old = before.get(document).map_or(&[][..], Vec::as_slice);
            // Where a side has two files of one name, there is no telling which is which.
            let ([one], [another], [] | [_]) = (&one[..], &another[..], old) else { continue };
            let rank = |path: &ZonePath| (!old.contains(path), PathKind::is_archived(path), path.clone());
            let home = if rank(one) > rank(another) { one } else { another };
            moves.extend(old.iter().chain([one, another]).map(|from| (from.clone(), home.clone())));
        }
        self.all().into_iter().try_for_each(|files| files.relocate(store, |path| moves.get(path).cloned()))
    }

    /// A workstation that one side deleted and the other worked in stays whole, not just its edited files.
    fn keep_workstations_in_use(&mut self) {
        for dir in workstations(&self.base).map(|agent| agent.dir()) {
            let deleted = self.sides.iter().any(|side| side.within(&dir).next().is_none());
            let edited =
                |side: &FlatTree| side.within(&dir).any(|(path, &blob)| self.base.get(path) != Some(blob));
            if deleted && self.sides.iter().any(edited) {
                self.base.remove_folder(&dir);
            }
        }
    }
}

fn workstations(files: &FlatTree) -> impl Iterator<Item = Agent> + use<> {
    files
        .folders()
        .into_iter()
        .filter(|dir| dir.segments().count() <= 3)
        .filter_map(|dir| Agent::of_dir(&dir))
}

fn is_team(dir: &ZonePath) -> bool {
    Team::of_folder(dir.as_str()).is_some()
}

fn homes(store: &Store, files: &FlatTree, parent: &ZonePath) -> Result<Homes> {
    let neighbours = workstations(files).filter(|agent| agent.dir().parent() == *parent);
    Homes::read(neighbours, |path| files.text(store, path))
}

/// Moves folders, and with them teammates' entries in their rosters.
fn move_workstations(store: &Store, files: &mut FlatTree, moves: &Moves) -> Result<()> {
    rename_in_rosters(store, files, moves)?;
    files.relocate(store, |path| moves.iter().find_map(|(from, to)| path.moved(from, to)))
}

fn rename_in_rosters(store: &Store, files: &mut FlatTree, moves: &Moves) -> Result<()> {
    let mut teams: BTreeMap<Team, Vec<(&str, &str)>> = BTreeMap::new();
    for (from, to) in moves {
        if let Some(Agent::Member(team, _)) = Agent::of_dir(from) {
            teams.entry(team).or_default().push((from.file_name(), to.file_name()));
        }
    }
    for (team, names) in teams {
        if let Some(roster) = merge::rename_members(&files.text(store, &team.roster())?, &names) {
            files.set_text(store, &team.roster(), roster)?;
        }
    }
    Ok(())
}

/// The paths of each document, which is known by its team and its file name.
fn documents(files: &FlatTree) -> HashMap<(Option<Team>, String), Vec<ZonePath>> {
    let mut documents: HashMap<_, Vec<_>> = HashMap::new();
    for path in files.paths() {
        if let PathKind::Room { team, .. } = PathKind::of(path) {
            documents.entry((team, path.file_name().to_owned())).or_default().push(path.clone());
        }
    }
    documents
}
