// Starts the console. If the server went away while its files were loading, it tries again once that is back.
import('./app.js').catch(async (error) => {
  if (!(error instanceof TypeError && /import/i.test(error.message))) throw error;
  const note = Object.assign(document.createElement('main'), { className: 'sign-in', role: 'alert' });
  note.textContent = 'The console could not be loaded. It will try again when the server answers.';
  document.body.replaceChildren(note);
  do {
    await new Promise((resolve) => setTimeout(resolve, 2000));
  } while (!(await fetch('console/app.js').then((reply) => reply.ok, () => false)));
  location.reload();
});
