import { render } from 'preact'
import { AccessWarning } from './access-warning.tsx'
import { Agent } from './agent.tsx'
import { Header } from './header.tsx'
import { followOpenCodeTheme } from './theme.ts'
import './page.css'

followOpenCodeTheme()
render(
  <>
    <Header />
    <Agent />
    <AccessWarning />
  </>,
  document.getElementById('page') ?? document.body,
)
