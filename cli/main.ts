#!/usr/bin/env node
// The npm package's command. Each program is a bundle of its own beside this one.
import { Command } from 'commander'
import project from '../package.json' with { type: 'json' }

new Command(project.name)
  .description(project.description)
  .version(project.version)
  .command('controller', 'reconcile runtimes, tasks and schedules', { executableFile: 'controller.js' })
  .command('gateway', 'check access, forward to agents and take tasks', { executableFile: 'gateway.js' })
  .parse()
