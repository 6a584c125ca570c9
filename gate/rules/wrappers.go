package rules

// wrapper is a program that runs another command.
type wrapper struct {
	form     string // see form
	valued   string // its flags that take a value
	script   string // its flags whose value is shell code
	chdir    string // its flags whose value is the directory to run in
	skip     int    // operands before the command, such as a host or a duration
	dashes   bool   // the command follows "--", which is optional if skip is set
	joins    bool   // it joins the command's words and hands them to a shell
	shell    bool   // given no command, it starts a shell on its input
	remote   bool
	anywhere bool // it runs the command in directories of its own choice
}

const (
	dockers  = "docker|podman|nerdctl|finch"
	composes = "docker-compose|podman-compose"
	kubectls = "kubectl|oc|k|kubecolor"

	dockerValued = "-e -u -w -v -p -l -h -m --env --env-file --user --workdir --volume --mount --publish --name " +
		"--network --net --label --hostname --memory --cpus --platform --entrypoint --add-host --cap-add --device " +
		"--gpus --restart --pull --link --volumes-from --index --tmpfs --shm-size --security-opt"
	uvValued = "-p -w --python --with --from --extra --group --package --project --env-file --index --spec --with-requirements"
)

var wrappers = []wrapper{
	{form: "sudo|doas|run0|pkexec", valued: "-u -g -h -p -C -R -T -U --user --group --host --prompt", chdir: "-D --chdir", shell: true},
	{form: "su", valued: "-s -g --shell", script: "-c --command", skip: 1, shell: true},
	{form: "runuser", valued: "-u -g -l -s", script: "-c --command"},
	{form: "gosu|su-exec|setuidgid|taskset|chrt", skip: 1},
	{form: "env|cross-env", valued: "-u --unset", script: "-S --split-string", chdir: "-C --chdir"},
	{form: "command !-v|-V"},
	{form: "builtin|nohup|setsid|busybox|toybox|unbuffer|chronic|caffeinate|noglob|fakeroot|torsocks|proxychains|corepack|shx|spring"},
	{form: "exec", valued: "-a"},
	{form: "time", valued: "-f -o --format --output"},
	{form: "nice|ionice", valued: "-n -c --adjustment --class"},
	{form: "stdbuf", valued: "-i -o -e"},
	{form: "timeout|gtimeout", valued: "-s -k --signal --kill-after", skip: 1},
	{form: "flock", valued: "-w -E --timeout", script: "-c --command", skip: 1},
	{form: "strace|ltrace", valued: "-o -e -p -s"},
	{form: "systemd-run", valued: "-u -p -E --unit --property", anywhere: true},
	{form: "sshpass", valued: "-p -f -d"},
	{form: "xvfb-run", valued: "-s -n"},
	{form: "watch", valued: "-n --interval", joins: true},
	{form: "pwsh|powershell", script: "-c -Command -command", dashes: true},
	{form: "script", script: "-c --command", skip: 1},
	{form: "at|batch", valued: "-q -f", dashes: true, shell: true},
	{form: "tmux new|new-session|new-window|neww|split-window", valued: "-s -n -t -x -y -e", chdir: "-c", joins: true},
	{form: "screen", valued: "-S -t"},
	{form: "git submodule foreach", joins: true, anywhere: true},
	{form: "git bisect run"},
	{form: "git rebase", script: "-x --exec", dashes: true},

	{form: "npx|pnpx|bunx", valued: "-p --package -w --workspace", script: "-c --call"},
	{form: "yarn workspace * exec", anywhere: true},
	{form: "npm|pnpm|yarn|bun|lerna exec|dlx|x", valued: "-p --package -w --workspace", script: "--call", anywhere: true},
	{form: "dotenv", valued: "-e -c -f -v"},
	{form: "uv|poetry|pipenv|pdm|hatch|rye|pipx|pixi run", valued: uvValued, chdir: "--directory"},
	{form: "uv tool run", valued: uvValued},
	{form: "uvx", valued: uvValued},
	{form: "conda|mamba|micromamba run", valued: "-n -p --name --prefix", chdir: "--cwd"},
	{form: "bundle|rbenv|pyenv|asdf|composer exec"},
	{form: "direnv exec", skip: 1},
	{form: "go run|tool"},
	{form: "mise|aws-vault exec|x", dashes: true},
	{form: "doppler|op|infisical|dotenvx|devbox run", script: "--command", dashes: true},
	{form: "railway|foreman run", valued: "-s -e --service --environment"},
	{form: "nix-shell", script: "--run --command", dashes: true},
	{form: "microk8s|k3s"},

	{form: "ssh|autossh", valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w", skip: 1, joins: true, shell: true, remote: true},
	{form: "gcloud compute ssh", script: "--command", dashes: true, joins: true, remote: true},
	{form: "vagrant ssh", script: "-c --command", dashes: true, joins: true, remote: true},
	{form: "fly|flyctl ssh console", script: "-C --command", dashes: true, remote: true},
	{form: "aws ecs execute-command", script: "--command", dashes: true, remote: true},
	{form: "ansible", script: "-a --args", dashes: true, remote: true},
	{form: "heroku run", valued: "-a -r --app --remote", joins: true, remote: true},
	{form: "adb shell", joins: true, remote: true},
	{form: "chroot", skip: 1, remote: true},
	{form: "nsenter", valued: "-t --target", remote: true},
	{form: "sail|ddev|lando", remote: true},
	{form: "lxc|incus|multipass exec", skip: 1, remote: true},
	{form: dockers + "|" + composes + " exec|run", valued: dockerValued, skip: 1, remote: true},
	{form: dockers + " compose|container exec|run", valued: dockerValued, skip: 1, remote: true},
	{form: kubectls + " exec|run|debug", valued: "-n -c --namespace --container --context", skip: 1, dashes: true, remote: true},
	{form: "oc rsh", valued: "-n -c", skip: 1, remote: true},
}
