package rules

var migrationRules = []Rule{{
	ID:     "migration.reset",
	Reason: "Resets, drops or empties a database.",
	effect: resetsSchema,
	forms: []string{
		"prisma migrate reset", "prisma db push --force-reset",
		"rails|rake ... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset|db:schema:load|db:structure:load|db:truncate_all|db:seed:replant !-T|-D",
		"rails|rake db:migrate VERSION=0",
		"manage.py|django-admin|django flush|reset_db|reset_schema", "manage.py|django-admin|django migrate * zero !--plan|--fake",
		"alembic downgrade base !--sql", "flask db downgrade base", "aerich downgrade ... 0", "yoyo rollback --all", "graphile-migrate reset", "sqitch revert -y !--to",
		"artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
		"console doctrine:database:drop|doctrine:schema:drop|d:d:d !--dump-sql", "console doctrine:fixtures:load !--append",
		"mix ... ecto.drop*|ecto.reset*|ash.reset", "mix ecto.rollback --all",
		"sequelize|sequelize-cli db:drop|db:migrate:undo:all", "typeorm schema:drop", "knex migrate:rollback --all",
		"mikro-orm schema:drop|schema:fresh|migration:fresh !-d|--dump", "ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate",
		"flyway ... clean", "liquibase ... drop-all|dropAll",
		"mvn|mvnw|gradle|gradlew ... flyway:clean|*flywayClean|liquibase:dropAll|dropAll",
		"dotnet ef database drop", "dotnet ef database update 0", "dotnet-ef database drop",
		"diesel|sqlx database|db reset|drop", "cargo sqlx database|db reset|drop", "sea-orm-cli migrate fresh|reset|refresh",
		"goose ... reset", "goose ... down-to 0", "migrate drop", "migrate down -all", "dbmate drop", "atlas schema clean",
		"npm|pnpm|yarn|bun|make|just|task ... db:reset|db:drop|db-reset|db-drop|reset-db|drop-db|migrate:reset !-n",
		"supabase db reset", "heroku pg:reset", "wp db reset|drop|clean", "wp site empty", "drush sql-drop|sql:drop",
		"hanami db drop", "phinx rollback ... 0", "db-migrate reset|db:drop", "payload migrate:fresh|migrate:reset",
		"soda|buffalo ... drop|reset", "rw|redwood prisma migrate reset",
	},
	Hold: []string{
		"pnpm prisma migrate reset", "RAILS_ENV=production bundle exec rake db:drop db:create", "php artisan migrate:fresh --seed",
		"uv run alembic downgrade base", "./manage.py migrate shop zero", "mix ecto.reset", "php bin/console doctrine:database:drop --force",
	},
	Pass: []string{"npx prisma migrate dev", "rails db:migrate", "alembic downgrade -1", "php artisan migrate", "mvn clean install"},
}, {
	ID:     "migration.accept-data-loss",
	Reason: "Changes a schema with the check for lost data switched off.",
	forms:  []string{"prisma --accept-data-loss", "drizzle-kit push|push:* --force", "atlas schema apply --auto-approve"},
	Hold:   []string{"npx prisma@6 db push --accept-data-loss", "npx drizzle-kit push --force"},
	Pass:   []string{"npx prisma db push", "npx drizzle-kit generate"},
}}
