//! Who ran a trial, and on what.

use std::sync::Arc;

use scorestone::Digest;
use scorestone::record::Environment;

use crate::base::{Json, Object, Profile, Setup, Unreadable};

pub(super) const TOOL: &str = "harbor";

/// The arguments of an agent that only say what it records, and its version, which a trial states anyway.
const RECORDING: &[&str] = &[
    "collect_engine_metrics",
    "collect_rollout_details",
    "logs_dir",
    "metrics_endpoint",
    "metrics_timeout_sec",
    "record_terminal_session",
    "session_id",
    "store_all_messages",
    "trajectory_config",
    "version",
];

/// An agent as a job or a trial configures it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Configured {
    name: String,
    model: String,
    setup: Setup,
}

impl Configured {
    pub(super) fn of(trial: &Object<'_>) -> Self {
        let [agent, verifier, environment] =
            ["agent", "verifier", "environment"].map(|key| trial.get(key).object());
        let mut setup = Setup::default();
        let overall = trial.get("timeout_multiplier");
        if overall.number() != Some(1.0) {
            setup.set("timeout_multiplier", overall);
        }
        for key in ["agent_timeout_multiplier", "verifier_timeout_multiplier"] {
            if trial.get(key).number() != overall.number().or(Some(1.0)) {
                setup.set(key, trial.get(key));
            }
        }
        for key in ["agent_setup_timeout_multiplier", "environment_build_timeout_multiplier"] {
            if trial.get(key).number() != overall.number().or(Some(1.0)) {
                setup.set_incidental(key, trial.get(key));
            }
        }

        for key in ["override_timeout_sec", "max_timeout_sec"] {
            setup.set(key, agent.get(key));
            setup.set(&format!("verifier.{key}"), verifier.get(key));
        }
        setup.set_all("", agent.get("kwargs"), RECORDING);
        for key in
            ["override_cpus", "override_memory_mb", "override_storage_mb", "override_gpus", "override_tpu"]
        {
            setup.set(key, environment.get(key));
        }
        for key in ["env", "skills", "mcp_servers", "base_url", "extra_allowed_hosts", "load_trajectory"] {
            setup.set(key, agent.get(key));
        }
        if agent.get("resume_trajectory").flag() == Some(true) {
            setup.set("resume_trajectory", agent.get("resume_trajectory"));
        }
        for key in ["env", "extra_allowed_hosts"] {
            setup.set(&format!("environment.{key}"), environment.get(key));
        }
        for key in ["extra_instructions", "extra_instruction_paths"] {
            setup.set(key, trial.get(key));
        }
        for key in ["name", "model_name", "kwargs"] {
            setup.set(&format!("user_agent.{key}"), trial.get("user_agent").get(key));
        }
        setup.set_unnamed("import_path", agent.get("import_path"));
        for id in ["trial_name", "job_id"].into_iter().filter_map(|key| trial.get(key).name()) {
            setup.leave_out_run(&id);
        }
        if let Some(task) = Task::configured(trial.get("task")) {
            setup.leave_out_task(&task.name);
            setup.leave_out_task(without_organisation(&task.name));
        }
        let name = agent.get("name").or(agent.get("import_path")).name();
        Self {
            name: name.unwrap_or_else(|| "oracle".into()),
            model: agent.get("model_name").text().into(),
            setup,
        }
    }

    /// Whether both name one agent and one model.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        (&self.name, &self.model) == (&other.name, &other.model)
    }
}

/// A task as a job or a trial configures it. Its own name is known only once it has run.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Task {
    pub(super) dataset: Option<String>,
    /// Its folder, or else its package.
    pub(super) name: String,
}

impl Task {
    pub(super) fn configured(task: Json<'_>) -> Option<Self> {
        let folder =
            || Some(task.get("path").name()?.rsplit(['/', '\\']).find(|part| !part.is_empty())?.to_owned());
        Some(Self { dataset: task.get("source").name(), name: folder().or_else(|| task.get("name").name())? })
    }
}

pub(super) fn without_organisation(task: &str) -> &str {
    task.split_once('/').map(|(_, name)| name).filter(|name| !name.is_empty()).unwrap_or(task)
}

/// What a trial's result says about its candidate and its task.
pub(super) struct Subject {
    pub(super) configured: Configured,
    agent: String,
    /// `None` where the trial ended before the agent was installed.
    pub(super) version: Option<String>,
    pub(super) model: Option<String>,
    /// How the job's statistics name this agent on this dataset.
    pub(super) statistics_key: String,
    pub(super) task: Task,
    pub(super) environment: Environment,
}

impl Subject {
    pub(super) fn of(result: &Object<'_>) -> Result<Self, Unreadable> {
        let config = result.get("config").object();
        let info = result.get("agent_info");
        let configured = config.get("agent");
        let agent = info.get("name").or(configured.get("name")).or(configured.get("import_path"));
        let agent = agent.name().ok_or("it names no agent")?;
        let name = result.get("task_name").name().ok_or("it names no task")?;
        let [provider, model] = ["provider", "name"].map(|key| info.get("model_info").get(key).name());
        let [benchmark, checksum] = ["source", "task_checksum"].map(|key| result.get(key).name());
        let key = [Some(&*agent), model.as_deref(), Some(benchmark.as_deref().unwrap_or("adhoc"))];
        let statistics_key = key.into_iter().flatten().collect::<Vec<_>>().join("__");
        let qualified =
            model.map(|model| provider.map_or(model.clone(), |provider| format!("{provider}/{model}")));
        let task = Task::configured(config.get("task"));
        Ok(Self {
            configured: Configured::of(&config),
            agent,
            version: info.get("version").name().filter(|version| version != "unknown"),
            model: qualified.or_else(|| configured.get("model_name").name()),
            statistics_key,
            task: task.unwrap_or_else(|| Task { dataset: benchmark.clone(), name: name.clone() }),
            environment: Environment {
                benchmark: benchmark.map(Arc::from),
                name: name.into(),
                digest: checksum.map(|checksum| Digest::of([checksum])),
            },
        })
    }

    pub(super) fn profile(&self) -> Profile {
        let version = self.version.iter().map(|version| format!(" {version}"));
        let model = self.model.iter().map(|model| format!(" + {model}"));
        let subject: String = [self.agent.clone()].into_iter().chain(version).chain(model).collect();
        self.configured.setup.profile(TOOL, &subject)
    }
}
