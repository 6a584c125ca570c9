package rules

const terraforms = "terraform|tofu|terragrunt|tf|tflocal"

var iacRules = []Rule{{
	ID:     "iac.destroy",
	Reason: "Destroys the infrastructure of a stack.",
	forms: []string{
		terraforms + " destroy|destroy-all", terraforms + " apply -destroy", "terragrunt run-all|run|stack ... destroy",
		"pulumi destroy|down", "pulumi stack rm|remove", "cdk|aws-cdk|cdktf|cdklocal|vagrant|terraspace destroy",
		"serverless|sls|sst remove", "sam|amplify|sceptre|chalice delete", "zappa undeploy", "nomad ... stop -purge",
	},
	Hold: []string{"terraform -chdir=prod destroy", "tofu apply -destroy", "npx sls remove --stage prod", "sam delete"},
	Pass: []string{"terraform plan -destroy", "pulumi destroy --preview-only", "terraform destroy -help"},
}, {
	ID:     "iac.auto-approve",
	Reason: "Applies infrastructure changes that nobody has reviewed, which may destroy resources.",
	forms:  []string{terraforms + " ... apply -auto-approve"},
	Hold:   []string{"terraform apply -auto-approve", "terragrunt run-all apply --auto-approve"},
	Pass:   []string{"terraform apply", "terraform apply -auto-approve=false"},
}, {
	ID:     "iac.forget-state",
	Reason: "Discards the record of which resources a stack owns.",
	forms:  []string{terraforms + " state rm", terraforms + " state push -force", terraforms + " workspace delete -force"},
	Hold:   []string{"terraform state rm aws_db_instance.main"},
	Pass:   []string{"terraform state show aws_db_instance.main"},
}}
