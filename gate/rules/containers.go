package rules

var containerRules = []Rule{{
	ID:     "containers.delete-volumes",
	Reason: "Deletes container volumes and the data in them.",
	forms: []string{
		dockers + " volume rm|remove|prune",
		dockers + " system prune --volumes",
		dockers + " compose down|rm -v|--volumes",
		dockers + "|" + composes + " down|rm -v|--volumes",
		dockers + " container rm|remove -v|--volumes",
		"podman system reset", "colima|limactl delete",
	},
	Hold: []string{"docker volume rm pgdata", "docker-compose down -v", "docker system prune -af --volumes", "docker rm -fv db"},
	Pass: []string{"docker compose down", "docker rm -f web", "docker rmi app:old", "docker system prune -f"},
}}
