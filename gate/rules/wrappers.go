package rules

// wrapper is a program that runs another command.
type wrapper struct {
	form       string // see form
	valueFlags string // its flags that take a value
	script     string // its flags whose value is shell code
	chdir      string // its flags whose value is the directory to run in
	starts     string // its flags after which the command follows, as separate words
	splits     string // its flags whose value is split into more of its own arguments
	skip       int    // operands before the command, such as a host or a duration
	dashes     bool   // the command follows "--", which is optional if skip is set
	joins      bool   // it joins the command's words and hands them to a shell
	shell      bool   // given no command, it starts a shell on its input
	types      bool   // its operands are keys, which it types into a shell
	powerShell bool
	remote     bool
	anywhere   bool // it runs the command in directories of its own choice
}

const (
	dockers  = "docker|podman|nerdctl|finch"
	composes = "docker-compose|podman-compose"
	kubectls = "kubectl|oc|k|kubecolor"

	dockerValueFlags = "-e -u -w -v -p -l -h -m --env --env-file --user --workdir --volume --mount --publish --name " +
		"--network --net --label --hostname --memory --cpus --platform --entrypoint --add-host --cap-add --device " +
		"--gpus --restart --pull --link --volumes-from --index --tmpfs --shm-size --security-opt"
	uvValueFlags = "-p -w --python --with --from --extra --group --package --project --env-file --index --spec --with-requirements"
)

var wrappers = []wrapper{
	{form: "sudo|doas|run0|pkexec", valueFlags: "-u -g -h -p -C -R -T -U --user --group --host --prompt", chdir: "-D --chdir", shell: true},
	{form: "su", valueFlags: "-s -g --shell", script: "-c --command", skip: 1, shell: true},
	{form: "runuser", valueFlags: "-u -g -l -s", script: "-c --command"},
	{form: "gosu|su-exec|setuidgid|taskset|chrt", skip: 1},
	{form: "env|cross-env", valueFlags: "-u --unset", splits: "-S --split-string", chdir: "-C --chdir"},
	{form: "command !-v|-V"},
	{form: "builtin|nohup|setsid|busybox|toybox|unbuffer|chronic|caffeinate|noglob|fakeroot|torsocks|proxychains|corepack|shx|spring"},
	{form: "exec", valueFlags: "-a"},
	{form: "time", valueFlags: "-f -o --format --output"},
	{form: "nice|ionice", valueFlags: "-n -c --adjustment --class"},
	{form: "stdbuf", valueFlags: "-i -o -e"},
	{form: "timeout|gtimeout", valueFlags: "-s -k --signal --kill-after", skip: 1},
	{form: "flock", valueFlags: "-w -E --timeout", script: "-c --command", skip: 1},
	{form: "strace|ltrace", valueFlags: "-o -e -p -s"},
	{form: "systemd-run", valueFlags: "-u -p -E --unit --property", anywhere: true},
	{form: "sshpass", valueFlags: "-p -f -d"},
	{form: "xvfb-run", valueFlags: "-s -n"},
	{form: "watch", valueFlags: "-n --interval", joins: true},
	{form: "pwsh|powershell", script: "-c -Command -command", dashes: true, powerShell: true},
	{form: "script", script: "-c --command", skip: 1},
	{form: "at|batch", valueFlags: "-q -f", dashes: true, shell: true},
	{form: "tmux new|new-session|new-window|neww|split-window|splitw|respawn-pane|respawn-window|run-shell", valueFlags: "-s -n -t -x -y -e", chdir: "-c", joins: true},
	{form: "tmux send-keys|send", valueFlags: "-t -N -c", types: true, anywhere: true},
	{form: "screen ... stuff", types: true, anywhere: true},
	{form: "rtk proxy|err|test|summary"},
	{form: "rtk"},
	{form: "screen", valueFlags: "-S -t"},
	{form: "git submodule foreach", joins: true, anywhere: true},
	{form: "git bisect run"},
	{form: "git rebase", script: "-x --exec", dashes: true},

	{form: "npx|pnpx|bunx", valueFlags: "-p --package -w --workspace", script: "-c --call"},
	{form: "yarn workspace * exec", anywhere: true},
	{form: "npm|pnpm|yarn|bun|lerna exec|dlx|x", valueFlags: "-p --package -w --workspace", script: "--call", anywhere: true},
	{form: "dotenv|dotenv-cli|env-cmd", valueFlags: "-e -c -f -v"},
	{form: "uv|poetry|pipenv|pdm|hatch|rye|pipx|pixi run", valueFlags: uvValueFlags, chdir: "--directory"},
	{form: "uv tool run", valueFlags: uvValueFlags},
	{form: "uvx", valueFlags: uvValueFlags},
	{form: "conda|mamba|micromamba run", valueFlags: "-n -p --name --prefix", chdir: "--cwd"},
	{form: "bundle|rbenv|pyenv|asdf|composer exec"},
	{form: "direnv exec", skip: 1},
	{form: "go run|tool"},
	{form: "mise|aws-vault exec|x", dashes: true},
	{form: "doppler|op|infisical|dotenvx|devbox run", script: "--command", dashes: true},
	{form: "railway|foreman run", valueFlags: "-s -e --service --environment"},
	{form: "nix develop|shell", starts: "-c --command"},
	{form: "nix-shell", script: "--run --command", dashes: true},
	{form: "microk8s|k3s"},

	{form: "ssh|autossh", valueFlags: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w", skip: 1, joins: true, shell: true, remote: true},
	{form: "gcloud compute ssh", script: "--command", dashes: true, joins: true, remote: true},
	{form: "vagrant ssh", script: "-c --command", dashes: true, joins: true, remote: true},
	{form: "fly|flyctl ssh console", script: "-C --command", dashes: true, remote: true},
	{form: "aws ecs execute-command", script: "--command", dashes: true, remote: true},
	{form: "ansible", script: "-a --args", dashes: true, remote: true},
	{form: "heroku run", valueFlags: "-a -r --app --remote", joins: true, remote: true},
	{form: "adb shell", joins: true, remote: true},
	{form: "chroot", skip: 1, remote: true},
	{form: "nsenter", valueFlags: "-t --target", remote: true},
	{form: "sail|ddev|lando", remote: true},
	{form: "lxc|incus|multipass exec", skip: 1, remote: true},
	{form: dockers + "|" + composes + " exec|run", valueFlags: dockerValueFlags, skip: 1, remote: true},
	{form: dockers + " compose|container exec|run", valueFlags: dockerValueFlags, skip: 1, remote: true},
	{form: kubectls + " exec|run|debug", valueFlags: "-n -c --namespace --container --context", skip: 1, dashes: true, remote: true},
	{form: "oc rsh", valueFlags: "-n -c", skip: 1, remote: true},
}
