//! The trials that a job meant to run. Harbor gives a trial its id only when it starts it, so a plan is a
//! number of repetitions for each agent and task.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use scorestone::record::Environment;

use super::subject::{Configured, Task, without_organisation};
use super::trial::Trial;
use crate::base::{Json, Object, Out, Profile, Unreadable, check_plan};

/// An agent, as the index of its first trial, with a task.
type Pair = (usize, Task);

/// A trial's name has at most this many characters of its task's.
const NAME_IN_TRIAL: usize = 32;

pub(super) struct Plan<'a> {
    trials: &'a [Trial],
    agents: BTreeMap<&'a Configured, usize>,
    /// Whether the user has named the job's candidate, so that all its agents are one.
    is_one_candidate: bool,
    repetitions: BTreeMap<Pair, u32>,
    /// A pair for each trial that the job names and that has no result.
    other_tries: Vec<Pair>,
}

impl<'a> Plan<'a> {
    /// A lock file lists every trial. Without one, the configuration gives the repetitions and some of the
    /// tasks, and the trials that were started give more.
    pub(super) fn of(
        trials: &'a [Trial],
        is_one_candidate: bool,
        [config, lock, result]: [&Object<'_>; 3],
        unfinished: &[Vec<u8>],
    ) -> Result<Self, Unreadable> {
        let agent = |(index, trial): (usize, &'a Trial)| {
            (&trial.subject.configured, if is_one_candidate { 0 } else { index })
        };
        let agents = trials.iter().enumerate().rev().map(agent).collect();
        let mut plan =
            Self { trials, agents, is_one_candidate, repetitions: BTreeMap::new(), other_tries: Vec::new() };
        let started: Vec<_> = unfinished.iter().filter_map(|config| Object::parse(config).ok()).collect();
        plan.other_tries = started.iter().filter_map(|config| plan.configured(config)).collect();
        plan.other_tries.extend(plan.only_in_statistics(result, &started));
        // Whatever else such a job names was run again.
        let total = result.get("n_total_trials").count();
        if total.is_some_and(|total| total <= trials.len() as u64) {
            return Ok(plan);
        }
        plan.add(lock.get("trials").items().filter_map(|it| plan.configured(&it.object())).collect());
        if !plan.repetitions.is_empty() {
            return Ok(plan);
        }

        plan.add(trials.iter().map(|trial| plan.pair_of(trial)).collect());
        plan.add(plan.other_tries.clone());
        // A job with more agents than it configures was put together from several.
        let configured = config.get("agents").items().count();
        let is_assembled = configured > 0 && plan.agents.values().unique().count() > configured;
        if config.keys().next().is_some() && !is_assembled {
            plan.follow(config)?;
        } else if let Some(total) = total {
            // Every pair has as many trials as any other. Those beyond were run again.
            let most = total.div_ceil(plan.repetitions.len() as u64).try_into().unwrap_or(u32::MAX);
            plan.repetitions.values_mut().for_each(|planned| *planned = most.min(*planned));
        }
        Ok(plan)
    }

    fn add(&mut self, pairs: Vec<Pair>) {
        pairs.into_iter().for_each(|pair| *self.repetitions.entry(pair).or_default() += 1);
    }

    /// Plans the configured attempts of every agent on every task.
    fn follow(&mut self, config: &Object<'_>) -> Result<(), Unreadable> {
        let listed = config.get("tasks").items().filter_map(Task::configured);
        let tasks: BTreeSet<_> =
            self.repetitions.keys().map(|(_, task)| task.clone()).chain(listed).collect();
        let agents: BTreeSet<usize> = self.agents.values().copied().collect();
        let configured = config.get("agents").items().count().max(1);
        let mut attempts = config.get("n_attempts").count().unwrap_or(1);
        if self.is_one_candidate {
            attempts = attempts.saturating_mul(configured as u64);
        }
        check_plan(attempts.saturating_mul((tasks.len() * agents.len()) as u64), self.trials.len())?;
        for (agent, task) in agents.into_iter().cartesian_product(&tasks) {
            self.repetitions.insert((agent, task.clone()), attempts as u32);
        }
        Ok(())
    }

    /// For each trial, whether the job names a try of its pair that has no result.
    pub(super) fn had_other_tries(&self) -> Vec<bool> {
        let pairs: BTreeSet<_> = self.other_tries.iter().collect();
        self.trials.iter().map(|trial| pairs.contains(&self.pair_of(trial))).collect()
    }

    fn pair_of(&self, trial: &Trial) -> Pair {
        (self.agents[&trial.subject.configured], trial.subject.task.clone())
    }

    /// A lock file spells some settings otherwise than a trial does, so a sole likeness is a match too.
    fn configured(&self, trial: &Object<'_>) -> Option<Pair> {
        let agent = Configured::of(trial);
        let alike = self.agents.iter().filter(|(known, _)| known.resembles(&agent)).map(|(_, index)| index);
        let index = self.agents.get(&agent).or_else(|| alike.exactly_one().ok()).copied();
        let index = if self.is_one_candidate { 0 } else { index? };
        Some((index, Task::configured(trial.get("task"))?))
    }

    /// The trials that the job's statistics name, and whose folders are gone.
    fn only_in_statistics(&self, result: &Object<'_>, started: &[Object<'_>]) -> Vec<Pair> {
        let names = self.trials.iter().map(|trial| trial.name.clone());
        let mut known: BTreeSet<_> =
            names.chain(started.iter().filter_map(|it| it.get("trial_name").name())).collect();
        let stem = |name: &str| name.rsplit_once("__").map(|(stem, _)| stem.to_owned());
        let tasks: BTreeMap<_, _> =
            self.trials.iter().map(|trial| (stem(&trial.name), &trial.subject.task)).collect();
        let mut pairs = Vec::new();
        for (key, statistics) in result.get("stats").get("evals").object().iter() {
            let Some(first) = self.trials.iter().find(|trial| trial.subject.statistics_key == key) else {
                continue;
            };
            let (agent, Task { dataset, .. }) = self.pair_of(first);
            let mut lists = statistics.get("reward_stats").values();
            lists.push(statistics.get("exception_stats"));
            let named = lists.into_iter().flat_map(Json::values).flat_map(Json::items).filter_map(Json::name);
            for stem in named.filter(|name| known.insert(name.clone())).map(|name| stem(&name)) {
                let seen = tasks.get(&stem).map(|&task| task.clone());
                let whole = stem.filter(|stem| stem.chars().count() < NAME_IN_TRIAL - 1);
                let task = seen.or(whole.map(|name| Task { dataset: dataset.clone(), name }));
                pairs.extend(task.map(|task| (agent, task)));
            }
        }
        pairs
    }

    /// Tells `out` of the pairs that lack trials, and returns how many they lack.
    pub(super) fn tell_missing(&self, profiles: &[Profile], out: &mut Out<'_>) -> u64 {
        let held = (0..self.trials.len()).into_group_map_by(|&index| self.pair_of(&self.trials[index]));
        let environments: BTreeMap<_, _> =
            self.trials.iter().map(|trial| (&trial.subject.task, &trial.subject.environment)).collect();
        let mut missing = 0;
        for (pair @ (agent, task), planned) in &self.repetitions {
            let held = held.get(pair).map_or(&[][..], Vec::as_slice);
            let lacking = planned.saturating_sub(held.len() as u32);
            if lacking > 0 {
                let candidate = &profiles[*held.first().unwrap_or(agent)].candidate;
                let is_own =
                    |index: &&usize| self.is_one_candidate || profiles[**index].candidate == *candidate;
                let own = held.iter().filter(is_own).count() as u32;
                let environment =
                    environments.get(task).map_or_else(|| self.unseen(task, out), |&seen| seen.clone());
                out.at_least(candidate.clone(), environment, own + lacking);
                missing += u64::from(lacking);
            }
        }
        missing
    }

    /// What a task will be called once it has run: with an organisation, if its neighbours named one.
    fn unseen(&self, task: &Task, out: &Out<'_>) -> Environment {
        let neighbour =
            self.trials.iter().map(|trial| &trial.subject).find(|it| it.task.dataset == task.dataset);
        let organisation = neighbour.and_then(|it| it.environment.name.rsplit_once('/'));
        let bare = without_organisation(&task.name);
        let is_namesake = |(_, other): &Pair| other != task && without_organisation(&other.name) == bare;
        let name = match organisation.filter(|_| !task.name.contains('/')) {
            _ if out.options.benchmark.is_some() && !self.repetitions.keys().any(is_namesake) => bare.into(),
            Some((organisation, _)) => format!("{organisation}/{}", task.name),
            None => task.name.clone(),
        };
        Environment { benchmark: task.dataset.as_deref().map(Arc::from), name: name.into(), digest: None }
    }
}
