"""Points Codex, Gemini CLI and OpenCode at the scripted model, and keeps them off the network."""

import json
from pathlib import Path

# Under the home folder.
TRANSCRIPTS = (
    ".claude/projects/**/*.jsonl",
    ".codex/sessions/**/*.jsonl",
    ".gemini/tmp/*/chats/*.jsonl",
    ".local/share/opencode/opencode.db*",
)


def write(home: Path, project: Path, url: str) -> dict[str, str]:
    """Returns the variables that go with the files."""
    codex = f"""\
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{ apps = false, plugins = false, daemon_updates = false, api_key_model_discovery = false }}
model_providers.mock = {{ name = "mock", base_url = "{url}/v1", env_key = "MOCK_KEY" }}
[projects."{project}"]
trust_level = "trusted"
"""
    gemini = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "tools": {"useRipgrep": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        # A model with such a name as the second is given `apply_patch`, and no other tool that edits.
        "models": {name: {"limit": {"context": 200_000, "output": 8_000}} for name in ("model", "gpt-5")},
    }
    opencode = {
        "autoupdate": False,
        "share": "disabled",
        "model": "mock/model",
        "enabled_providers": ["mock"],
        "provider": {"mock": provider},
    }
    files = {
        ".codex/config.toml": codex,
        ".codex/app-server-daemon/settings.json": json.dumps({"updater": {"autoUpdateEnabled": False}}),
        ".gemini/settings.json": json.dumps(gemini),
        ".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"}),
        ".config/opencode/opencode.json": json.dumps(opencode),
    }
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content)
    unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {
        "MOCK_KEY": "dummy",
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in unwanted},
    }
