-- The sample source of docker-compose.yml. It is the table of http/users-from-mysql.http.
SET NAMES utf8mb4;
CREATE DATABASE shop;
GRANT ALL ON shop.* TO zipper;

CREATE TABLE shop.tb_user (
  id int PRIMARY KEY, name varchar(32), address varchar(32), create_date date, update_date date, KEY (update_date)
);
INSERT INTO shop.tb_user VALUES
  (1003, '张三', '北京', '2022-05-30', '2022-05-30'),
  (1004, '李四', '上海', '2022-05-01', '2022-05-15'),
  (1005, '王五', '广州', '2022-04-01', '2022-04-26'),
  (1006, '赵六', '深圳', '2022-06-01', '2022-06-01');
