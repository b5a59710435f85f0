;;; perfcast.el --- Forecasts of pipeline stalls, through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Eglot runs one server for a buffer, so perfcast takes turns with clangd.
;; Load this file, and use M-x perfcast-toggle in a C buffer.

;;; Code:

(require 'eglot)

(defvar perfcast-command '("perfcast" "lsp")
  "The server's command line.")
(put 'perfcast-command 'risky-local-variable t)

(defvar perfcast-settings '(:inlayHints t)
  "The settings of docs/editor.md, as a plist.
Eglot shows no code lenses, so inlay hints stand in for them.")

(defclass perfcast-server (eglot-lsp-server) ()
  :documentation "A connection to perfcast.")

(cl-defmethod eglot-initialization-options ((_server perfcast-server))
  "Give the server `perfcast-settings'."
  (list :perfcast perfcast-settings))

(defun perfcast--replace (server)
  "Start the server that `eglot-server-programs' names, in place of SERVER."
  (when server
    (eglot-shutdown server))
  (call-interactively #'eglot))

(defun perfcast-toggle ()
  "Switch this project's C buffers to perfcast, or back to their usual server."
  (interactive)
  (let ((server (eglot-current-server)))
    (cond
     ((not (derived-mode-p 'c-mode 'c-ts-mode))
      (user-error "Open a C file first"))
     ((cl-typep server 'perfcast-server)
      (perfcast--replace server))
     ((not (executable-find (car perfcast-command) t))
      (user-error "There is no program `%s'; install it, or set `perfcast-command'"
                  (car perfcast-command)))
     (t
      (let ((eglot-server-programs `((,major-mode perfcast-server ,@perfcast-command))))
        (perfcast--replace server))))))

(provide 'perfcast)
;;; perfcast.el ends here
